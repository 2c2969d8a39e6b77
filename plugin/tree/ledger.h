/* A store whose records are found again by their frame. It takes a fraction of the memory of
 * per-frame protocol data.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_LEDGER_H
#define MQ_LEDGER_H

#include "tree/pdu.h"
#include "tree/store.h"

/* The first member of every record. */
typedef struct {
    uint32_t frame;
    uint16_t ordinal;  /* among the records of its frame */
    uint16_t position; /* in the file, roughly: a read filter gives several frames one number */
} mq_entry_t;

typedef struct {
    mq_ledger_id_t id;
    mq_store_t store;
} mq_ledger_t;

/* The number of this frame's next record: a new one on the first pass, the same one ever after. */
uint32_t mq_ledger_next(mq_ledger_t *ledger, packet_info *pinfo, mq_frame_t *frame);

#endif
