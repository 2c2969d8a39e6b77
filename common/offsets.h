/* Where each field lies in its structure. Free of epan, as mq2pcap uses it too.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_OFFSETS_H
#define MQ_OFFSETS_H

#include "fields/schema.h"

#define MQ_STRUCID_SIZE 4
#define MQ_IDENTITY_SIZE 8 /* StrucId and Version */
#define MQ_FORMAT_SIZE 8
#define MQ_ID_SIZE 24
#define MQ_LONGEST_MD 364
#define MQ_LARGEST_NUMBER 999999999 /* in most fields of an MQMD */
#define MQ_WORD 4
#define MQ_MOST_VERSIONS 4
#define MQ_PAD4(length) (((length) + 3) & ~3)

/* Most structures start with these two fields. */
#define MQ_STRUCID_OF(structure) ((mq_field_t)((structure) + 1))
#define MQ_VERSION_OF(structure) ((mq_field_t)((structure) + 2))

typedef struct {
    uint16_t offset;
    uint16_t size; /* 0 if the field is absent, or placed by code */
} mq_place_t;

typedef enum { MQ_POINTERS_32, MQ_POINTERS_64, MQ_POINTER_WIDTHS } mq_pointers_t;

void mq_places_init(void);

/* The places of a structure's fields, indexed by field - structure. Entry 0 is the whole. */
const mq_place_t *mq_places(mq_field_t structure, mq_pointers_t pointers);

/* The place of a field on the wire and in messages, where pointers have 32 bits. */
mq_place_t mq_place(mq_field_t field);

/* Fills places for a variant of a structure that has just the given fields, in that order. */
void mq_place_in_order(mq_place_t *places, mq_field_t structure, const mq_field_t *order, int count,
                       mq_pointers_t pointers);

int mq_newest_version(mq_field_t structure);

/* The length of a version, or of the known version nearest to it. */
int mq_version_length(mq_field_t structure, int32_t version, mq_pointers_t pointers);

/* The row after the last one of a structure or namespace. */
mq_field_t mq_end_of(mq_field_t structure);

/* The field of that name, or MQ_FIELD_COUNT. */
mq_field_t mq_field_named(mq_field_t structure, const char *name);

#endif
