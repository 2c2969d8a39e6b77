/* Reads a structure from its rows in fields/.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_STRUCTURE_H
#define MQ_STRUCTURE_H

#include "common/offsets.h"
#include "tree/item.h"

typedef struct {
    mq_span_t span; /* from its start to the end of its container; once shown, under its item */
    const mq_place_t *places;
    const uint8_t *bytes;
    mq_field_t id;
    int length;   /* of the fixed part */
    int present;  /* how much of the fixed part was captured */
    bool faulted; /* it has its ibmmq.fault.reason */
} mq_struct_t;

/* A structure at the start of a span, to be read but not yet shown. */
mq_struct_t mq_view_placed(mq_span_t span, mq_field_t id, const mq_place_t *places, int length);

static inline mq_struct_t mq_view(mq_span_t span, mq_field_t id, int length)
{
    return mq_view_placed(span, id, mq_places(id, MQ_POINTERS_32), length);
}

static inline bool mq_is_whole(const mq_struct_t *structure)
{
    return structure->present == structure->length;
}

static inline mq_place_t mq_place_in(const mq_struct_t *structure, mq_field_t field)
{
    DISSECTOR_ASSERT(mq_rows[field].structure == structure->id);
    return structure->places[field - mq_rows[field].structure];
}

static inline bool mq_has(const mq_struct_t *structure, mq_field_t field)
{
    mq_place_t place = mq_place_in(structure, field);

    return place.size > 0 && place.offset + place.size <= structure->present;
}

/* One integer of a row, of 1 to 8 bytes. */
int64_t mq_load(const uint8_t *bytes, int size, const mq_row_t *row, bool little_endian);

/* A field that is not present reads as 0, as empty text, or as NULL. */
static inline const uint8_t *mq_raw(const mq_struct_t *structure, mq_field_t field)
{
    return mq_has(structure, field) ? structure->bytes + mq_place_in(structure, field).offset
                                    : NULL;
}

const char *mq_text(const mq_struct_t *structure, mq_field_t field);
int64_t mq_long(const mq_struct_t *structure, mq_field_t field);

G_ALWAYS_INLINE static inline int32_t mq_int(const mq_struct_t *structure, mq_field_t field)
{
    const mq_row_t *row = &mq_rows[field];
    const uint8_t *bytes = mq_raw(structure, field);

    if (bytes && row->size == MQ_WORD) {
        return mq_load_int32(bytes, structure->span.form.little_endian && !row->big_endian);
    }
    return bytes && row->size == 1 ? *bytes : (int32_t)mq_long(structure, field);
}

/* Whether a field that holds a name, which cannot start with a blank, is empty. */
bool mq_is_blank(const mq_struct_t *structure, mq_field_t field);

/* The bytes of a field. */
mq_span_t mq_field_span(const mq_struct_t *structure, mq_field_t field);

/* What follows the fixed part, under the structure's item. */
static inline mq_span_t mq_rest(const mq_struct_t *structure)
{
    return mq_from(structure->span, structure->length);
}

/* The item of a field that was shown, or else the nearest one above it. */
proto_item *mq_item_of(const mq_struct_t *structure, mq_field_t field);

/* The MQCHARV in a field, and the string it points to: empty if that lies outside the container. */
mq_struct_t mq_charv(const mq_struct_t *owner, mq_field_t field);
mq_span_t mq_charv_string(const mq_struct_t *owner, mq_field_t field);

#endif
