/* A record: the items of a copybook, found in the bytes of a message.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_RECORD_H
#define MQ_RECORD_H

#include "message/cobol/data_item.h"
#include "tree/span.h"

#define MQ_MOST_RECORD_ITEMS 100000

/* One occurrence of an item. */
typedef struct mq_reading {
    const mq_item_t *item;
    mq_span_t span;
    int index;         /* from 1 in a table, or else 0; -1 stands for a table that is empty */
    const char *value; /* NULL for a group, a FILLER, and bytes that hold no number */
    bool is_invalid;
    bool is_excused;   /* another reading of the same bytes is valid */
    bool is_bad_count; /* it is a counter, and its table has no room for that many */
    struct mq_reading *members;
    struct mq_reading *next;
} mq_reading_t;

typedef struct {
    const mq_copybook_t *copybook;
    mq_reading_t *root;
    mq_span_t data;
    int64_t length;           /* that the record should have, by its counters */
    const mq_item_t *missing; /* the first item that the data has no room for */
    bool is_adrift;           /* a counter is wrong, so the length is not known */
    bool is_too_long;         /* it has more items than can be shown */
    int flaws;                /* invalid items that are not excused */
    int conditions;           /* of level 88 that hold */
} mq_record_t;

/* Reads at most that many occurrences, and adds nothing to the tree. */
mq_record_t mq_read_record(const mq_copybook_t *copybook, const mq_item_t *root, mq_span_t data,
                           int32_t encoding, int most);

/* A table with DEPENDING ON may also be sent at its full size. */
static inline bool mq_has_right_length(const mq_record_t *record)
{
    return record->length == mq_left(record->data) ||
           (record->root->item->size == mq_left(record->data) && record->missing == NULL);
}

#endif
