/* Follows messages by MsgId and CorrelId, across connections.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_TRACKING_H
#define MQ_TRACKING_H

#include "message/message.h"

void mq_register_tracking(void);

/* The number of the frame's next message, the same in every pass. */
uint32_t mq_next_sighting(const mq_pdu_t *pdu);

/* Links a message to its earlier sighting, its request or reply, and its original or report. */
void mq_track(const mq_message_t *message, mq_span_t tree, uint32_t conversation, bool id_pending);

/* On the first pass, gives a sighting the ids in an MQMD: its own, or that of the reply to its put,
 * where the queue manager has filled them in. */
void mq_name_sighting(uint32_t number, const mq_struct_t *md);

#endif
