/* Works out offsets from the sizes and order of the rows in fields/.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "common/offsets.h"

#include <string.h>

#define WIDE_POINTER 8

typedef struct {
    uint16_t lengths[MQ_POINTER_WIDTHS][MQ_MOST_VERSIONS];
    mq_field_t end;
    int newest;
} shape_t;

static mq_place_t all_places[MQ_POINTER_WIDTHS][MQ_FIELD_COUNT];
static shape_t shapes[MQ_FIELD_COUNT];

static bool holds_wide_pointer(const mq_row_t *row, mq_pointers_t pointers)
{
    return pointers == MQ_POINTERS_64 &&
           (row->kind == MQ_KIND_POINTER || row->kind == MQ_KIND_CHARV);
}

static int aligned(int offset)
{
    return (offset + WIDE_POINTER - 1) / WIDE_POINTER * WIDE_POINTER;
}

/* Places a field after those placed so far. */
static void append(mq_place_t *places, mq_field_t structure, mq_field_t field,
                   mq_pointers_t pointers)
{
    const mq_row_t *row = &mq_rows[field];
    int offset = places[0].size;
    int size = row->size * (row->times ? row->times : 1);

    if (holds_wide_pointer(row, pointers)) {
        offset = aligned(offset);
        size += WIDE_POINTER - MQ_WORD;
    }
    places[field - structure] = (mq_place_t){(uint16_t)offset, (uint16_t)size};
    places[0].size = (uint16_t)(offset + size);
}

static void place_structure(mq_field_t structure, mq_pointers_t pointers)
{
    mq_place_t *places = &all_places[pointers][structure];
    shape_t *shape = &shapes[structure];
    bool tail_padding = false;
    mq_field_t field = structure + 1;

    shape->newest = 1;
    for (; field < MQ_FIELD_COUNT && !mq_rows[field].heads; field++) {
        if (mq_rows[field].since) {
            shape->newest = mq_rows[field].since;
        }
        append(places, structure, field, pointers);
        tail_padding |= holds_wide_pointer(&mq_rows[field], pointers);
        for (int version = shape->newest; version <= MQ_MOST_VERSIONS; version++) {
            shape->lengths[pointers][version - 1] =
                (uint16_t)(tail_padding ? aligned(places[0].size) : places[0].size);
        }
    }
    shape->end = field;
}

void mq_places_init(void)
{
    for (mq_field_t structure = 0; structure < MQ_FIELD_COUNT; structure = mq_end_of(structure)) {
        place_structure(structure, MQ_POINTERS_32);
        place_structure(structure, MQ_POINTERS_64);
    }
}

const mq_place_t *mq_places(mq_field_t structure, mq_pointers_t pointers)
{
    return &all_places[pointers][structure];
}

mq_place_t mq_place(mq_field_t field)
{
    return all_places[MQ_POINTERS_32][field];
}

void mq_place_in_order(mq_place_t *places, mq_field_t structure, const mq_field_t *order, int count,
                       mq_pointers_t pointers)
{
    memset(places, 0, sizeof *places * (mq_end_of(structure) - structure));
    for (int i = 0; i < count; i++) {
        append(places, structure, order[i], pointers);
    }
}

int mq_newest_version(mq_field_t structure)
{
    return shapes[structure].newest;
}

int mq_version_length(mq_field_t structure, int32_t version, mq_pointers_t pointers)
{
    int known = version > MQ_MOST_VERSIONS ? MQ_MOST_VERSIONS : version;

    return shapes[structure].lengths[pointers][known < 1 ? 0 : known - 1];
}

mq_field_t mq_end_of(mq_field_t structure)
{
    return shapes[structure].end;
}

mq_field_t mq_field_named(mq_field_t structure, const char *name)
{
    for (mq_field_t field = structure + 1; field < mq_end_of(structure); field++) {
        if (mq_rows[field].name[0] == name[0] && strcmp(mq_rows[field].name, name) == 0) {
            return field;
        }
    }
    return MQ_FIELD_COUNT;
}
