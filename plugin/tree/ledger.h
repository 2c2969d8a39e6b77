/* What the first pass learned, kept for later passes.
 *
 * A ledger holds one small entry for each segment, part or message, in the order they were met.
 * It takes a fraction of the memory of per-frame protocol data, which matters at millions of
 * frames.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_LEDGER_H
#define MQ_LEDGER_H

#include "tree/pdu.h"

/* The first member of every entry. */
typedef struct {
    uint32_t frame;
    uint16_t ordinal; /* among the entries of its frame */
    uint16_t flags;   /* for the ledger's owner */
} mq_entry_t;

typedef struct {
    mq_ledger_id_t id;
    size_t entry_size;
    wmem_array_t *blocks;
    uint32_t count;
} mq_ledger_t;

/* Entry 0 is all zeros, and stands for "none". */
#define MQ_NO_ENTRY 0

/* Empties the ledger for a new capture file. */
void mq_ledger_reset(mq_ledger_t *ledger);

/* The number of this frame's next entry: a new one on the first pass, the same one ever after. */
uint32_t mq_ledger_next(mq_ledger_t *ledger, const mq_pdu_t *pdu);

/* Entries never move. */
void *mq_ledger_entry(const mq_ledger_t *ledger, uint32_t number);

static inline bool mq_is_first_pass(const mq_pdu_t *pdu)
{
    return !PINFO_FD_VISITED(pdu->pinfo);
}

#endif
