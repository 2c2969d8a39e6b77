/* Keeps records in blocks.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "tree/store.h"

#include <string.h>

void mq_store_reset(mq_store_t *store)
{
    *store = (mq_store_t){.record_size = store->record_size};
    mq_store_add(store);
}

uint32_t mq_store_add(mq_store_t *store)
{
    uint32_t block = store->count / MQ_STORE_BLOCK;

    if (block == store->block_room) {
        store->block_room = 2 * store->block_room + 1;
        store->blocks =
            wmem_realloc(wmem_file_scope(), store->blocks, store->block_room * sizeof(uint8_t *));
    }
    if (store->count % MQ_STORE_BLOCK == 0) {
        store->blocks[block] = wmem_alloc(wmem_file_scope(), MQ_STORE_BLOCK * store->record_size);
    }
    memset(mq_stored(store, store->count), 0, store->record_size);
    return store->count++;
}
