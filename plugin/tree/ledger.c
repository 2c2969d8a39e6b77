/* Keeps entries in blocks, and finds those of a frame by binary search.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "tree/ledger.h"

#define BLOCK_ENTRIES 4096

void *mq_ledger_entry(const mq_ledger_t *ledger, uint32_t number)
{
    uint8_t **blocks = wmem_array_get_raw(ledger->blocks);

    return blocks[number / BLOCK_ENTRIES] + number % BLOCK_ENTRIES * ledger->entry_size;
}

static uint32_t append(mq_ledger_t *ledger, mq_entry_t entry)
{
    if (ledger->count % BLOCK_ENTRIES == 0) {
        void *block = wmem_alloc0(wmem_file_scope(), BLOCK_ENTRIES * ledger->entry_size);

        wmem_array_append_one(ledger->blocks, block);
    }
    *(mq_entry_t *)mq_ledger_entry(ledger, ledger->count) = entry;
    return ledger->count++;
}

void mq_ledger_reset(mq_ledger_t *ledger)
{
    ledger->blocks = wmem_array_new(wmem_file_scope(), sizeof(void *));
    ledger->count = 0;
    append(ledger, (mq_entry_t){0});
}

/* Counts from the last entry of the frame: frames that a read filter dropped had its number too. */
static uint32_t find(const mq_ledger_t *ledger, uint32_t frame, unsigned ordinal)
{
    uint32_t low = 0;
    uint32_t high = ledger->count;

    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;

        if (((const mq_entry_t *)mq_ledger_entry(ledger, middle))->frame <= frame) {
            low = middle;
        } else {
            high = middle;
        }
    }
    const mq_entry_t *last = mq_ledger_entry(ledger, low);

    return last->frame == frame && ordinal <= last->ordinal ? low - (last->ordinal - ordinal)
                                                            : MQ_NO_ENTRY;
}

uint32_t mq_ledger_next(mq_ledger_t *ledger, const mq_pdu_t *pdu)
{
    unsigned ordinal = pdu->frame->entries_used[ledger->id]++;

    if (mq_is_first_pass(pdu)) {
        return append(ledger, (mq_entry_t){pdu->pinfo->num, (uint16_t)ordinal, 0});
    }
    return find(ledger, pdu->pinfo->num, ordinal);
}
