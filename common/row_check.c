/* States what the readers of structures take for granted.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "common/row_check.h"

#include <string.h>

#include "common/offsets.h"

static bool is_named(mq_field_t field, const char *name)
{
    return field < MQ_FIELD_COUNT && strcmp(mq_rows[field].name, name) == 0;
}

static bool announces_next(mq_field_t structure)
{
#define HEADER(header, ...) structure == (header) ||
    return
#include "fields/formats.def"
        structure == MQMD || structure == MQHDR;
#undef HEADER
}

/* Rows that code reads as a run, by adding to the first. */
static const char *check_neighbours(mq_field_t field)
{
    mq_field_t structure = mq_rows[field].structure;
    bool declares = is_named(field, "Encoding") || is_named(field, "CodedCharSetId") ||
                    is_named(field, "Format");
    mq_field_t first = field - is_named(field, "CodedCharSetId") - 2 * is_named(field, "Format");

    if (declares && announces_next(structure) &&
        !(is_named(first, "Encoding") && is_named(first + 1, "CodedCharSetId") &&
          is_named(first + 2, "Format"))) {
        return "Encoding, CodedCharSetId and Format must follow one another";
    }
    if (is_named(field, "PutDate") && !is_named(field + 1, "PutTime")) {
        return "PutTime must follow PutDate";
    }
    if (is_named(field, "PolicyOffset") && !is_named(field + 1, "PolicyLength")) {
        return "PolicyLength must follow PolicyOffset";
    }
    return NULL;
}

static const char *check_field(mq_field_t field, mq_field_t structure, int version)
{
    const mq_row_t *row = &mq_rows[field];

    if (row->structure != structure) {
        return "it stands under another structure than it names";
    }
    if (row->since && (row->since <= version || row->since > MQ_MOST_VERSIONS)) {
        return "SINCE must rise, from 2 to MQ_MOST_VERSIONS";
    }
    if (row->times && row->kind != MQ_KIND_UINT) {
        return "only UINT can have TIMES";
    }
    if (row->size && !row[-1].size && !row[-1].heads) {
        return "rows with a size must come before those without";
    }
    return check_neighbours(field);
}

static const char *check_heading(mq_field_t structure)
{
    const char *eye_catcher = mq_rows[structure].eye_catcher;

    return eye_catcher && (strlen(eye_catcher) != MQ_STRUCID_SIZE ||
                           !is_named(MQ_STRUCID_OF(structure), "StrucId"))
               ? "an eye-catcher has four characters, in a first field named StrucId"
               : NULL;
}

const char *mq_check_rows(mq_field_t *row)
{
    mq_field_t structure = MQ;
    int version = 1;

    for (*row = MQ; *row < MQ_FIELD_COUNT; (*row)++) {
        bool heads = mq_rows[*row].heads;
        const char *wrong = heads ? check_heading(*row) : check_field(*row, structure, version);

        if (wrong) {
            return wrong;
        }
        structure = heads ? *row : structure;
        version = heads ? 1 : mq_rows[*row].since ? mq_rows[*row].since : version;
    }
    return NULL;
}
