/* Follows messages by MsgId and CorrelId, across connections.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_TRACKING_H
#define MQ_TRACKING_H

#include "message/message.h"

void mq_register_tracking(void);

/* The message's number in the ledger, the same in every pass. */
uint32_t mq_sighting_of(mq_message_t *message, const mq_pdu_t *pdu);

/* Links a message to its earlier sighting, its request or reply, and its original or report. */
void mq_track(mq_message_t *message, mq_span_t tree);

/* On the first pass, gives a sighting the ids in an MQMD: its own, or that of the reply to its put,
 * where the queue manager has filled them in. */
void mq_name_sighting(uint32_t number, const mq_struct_t *md);

#endif
