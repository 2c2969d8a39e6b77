/* Looks up fields/privacy.def.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "redaction/treatment.h"

#include <string.h>

static const mq_row_t **rows; /* by the place of the field among those that we registered */
static size_t row_count;
static mq_treatment_t treatments[MQ_FIELD_COUNT];

/* A field that MQ does not use may hold whatever was in the sender's memory, as may a pointer. */
static mq_treatment_t usual_for(const mq_row_t *row)
{
    bool is_spare = g_str_has_prefix(row->name, "Reserved") || g_str_has_prefix(row->name, "Spare");

    if (row->size == 0 || row->heads) {
        return MQ_TREAT_ZERO;
    }
    if (row->kind >= MQ_KIND_TEXT) {
        return MQ_TREAT_TEXT;
    }
    return row->kind <= MQ_KIND_FLAGS && !is_spare ? MQ_TREAT_KEEP : MQ_TREAT_ZERO;
}

/* The fields of the rows lie in one array. For any other field, the result is beyond its end. */
static size_t index_of(const header_field_info *info)
{
    return ((uintptr_t)info - (uintptr_t)mq_registered[0].entry) / sizeof(hf_register_info);
}

static void read_table(void)
{
    static const struct {
        const char *name;
        mq_field_t field;
        mq_treatment_t treatment;
    } rules[] = {
#define EVERY(name, treatment) {#name, MQ_FIELD_COUNT, MQ_TREAT_##treatment},
#define ONE(field, treatment) {"", field, MQ_TREAT_##treatment},
#define TRACED(...)
#include "fields/privacy.def"
#undef EVERY
#undef ONE
#undef TRACED
    };

    row_count = (size_t)(mq_registered[MQ_FIELD_COUNT].entry - mq_registered[0].entry);
    rows = wmem_alloc0_array(wmem_epan_scope(), const mq_row_t *, row_count);
    for (mq_field_t field = 0; field < MQ_FIELD_COUNT; field++) {
        const mq_row_t *row = &mq_rows[field];

        treatments[field] = usual_for(row);
        for (size_t i = 0; i < G_N_ELEMENTS(rules); i++) {
            if (rules[i].field == field ||
                (row->size > 0 && strcmp(rules[i].name, row->name) == 0)) {
                treatments[field] = rules[i].treatment;
            }
        }
        if (row->kind != MQ_KIND_NAMESPACE) {
            rows[index_of(mq_info(field))] = row;
        }
    }
}

const mq_row_t *mq_row_of(const header_field_info *info)
{
    if (rows == NULL) {
        read_table();
    }
    return index_of(info) < row_count ? rows[index_of(info)] : NULL;
}

mq_treatment_t mq_treatment_of(const header_field_info *info)
{
    const mq_row_t *row = mq_row_of(info);

    return row ? treatments[row - mq_rows] : MQ_TREAT_ZERO;
}

bool mq_is_charv(const header_field_info *info)
{
    const mq_row_t *row = mq_row_of(info);

    return row && row->kind == MQ_KIND_CHARV;
}

mq_treatment_t mq_treatment_of_traced(int32_t id)
{
    static const struct {
        int32_t id;
        mq_treatment_t treatment;
    } rules[] = {
#define EVERY(...)
#define ONE(...)
#define TRACED(id, treatment) {id, MQ_TREAT_##treatment},
#include "fields/privacy.def"
#undef EVERY
#undef ONE
#undef TRACED
    };

    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++) {
        if (rules[i].id == id) {
            return rules[i].treatment;
        }
    }
    return MQ_TREAT_ZERO;
}
