/* Finds the records of a frame by binary search.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "tree/ledger.h"

#include "internals.h"

static const mq_entry_t *entry_of(const mq_ledger_t *ledger, uint32_t number)
{
    return mq_stored(&ledger->store, number);
}

/* Counts back from the frame's last record, as frames that a read filter dropped come before. */
static uint32_t find(const mq_ledger_t *ledger, mq_entry_t wanted)
{
    uint32_t low = 0;
    uint32_t high = ledger->store.count;

    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;

        if (entry_of(ledger, middle)->frame <= wanted.frame) {
            low = middle;
        } else {
            high = middle;
        }
    }
    const mq_entry_t *last = entry_of(ledger, low);
    bool found = last->frame == wanted.frame && last->position == wanted.position &&
                 wanted.ordinal <= last->ordinal;

    return found ? low - (last->ordinal - wanted.ordinal) : MQ_NONE;
}

uint32_t mq_ledger_next(mq_ledger_t *ledger, packet_info *pinfo, mq_frame_t *frame)
{
    mq_entry_t entry = {pinfo->num, (uint16_t)frame->entries_used[ledger->id]++,
                        (uint16_t)(mq_file_offset(pinfo) % UINT16_MAX)};

    if (PINFO_FD_VISITED(pinfo)) {
        return find(ledger, entry);
    }
    uint32_t number = mq_store_add(&ledger->store);

    *(mq_entry_t *)mq_stored(&ledger->store, number) = entry;
    return number;
}
