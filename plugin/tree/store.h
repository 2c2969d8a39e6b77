/* Numbered records of one size that last as long as the capture file. A number takes half the
 * memory of a pointer, and a block of records one allocation, which matters at millions of frames.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_STORE_H
#define MQ_STORE_H

#include "compat.h"

#define MQ_STORE_BLOCK 1024

/* Record 0 is all zeros, and stands for "none". */
#define MQ_NONE 0

typedef struct {
    size_t record_size;
    uint8_t **blocks;
    uint32_t block_room;
    uint32_t count;
} mq_store_t;

/* Empties the store for a new capture file. */
void mq_store_reset(mq_store_t *store);

/* The number of a new record of zeros. */
uint32_t mq_store_add(mq_store_t *store);

/* Records never move. */
static inline void *mq_stored(const mq_store_t *store, uint32_t number)
{
    return store->blocks[number / MQ_STORE_BLOCK] + number % MQ_STORE_BLOCK * store->record_size;
}

/* For a record that few need: it is added when it is first written, and its number noted. */
static inline void *mq_stored_to_fill(mq_store_t *store, uint32_t *number)
{
    if (*number == MQ_NONE) {
        *number = mq_store_add(store);
    }
    return mq_stored(store, *number);
}

#endif
