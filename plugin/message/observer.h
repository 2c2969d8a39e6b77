/* How mqredact and pcap2mq look at each segment or file record before and after it is dissected.
 * They are called from here alone, so the dissection pays one test for them when they do not run.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_OBSERVER_H
#define MQ_OBSERVER_H

#include "message/message.h"

/* Where a segment starts: so many bytes before the end of a frame's payload. */
typedef struct {
    uint32_t frame; /* 0 if its bytes are not in the capture as they are read */
    int before_end;
} mq_anchor_t;

typedef struct mq_observer {
    void (*before)(mq_pdu_t *pdu);
    /* May be NULL, as may the message. */
    void (*after)(mq_span_t root, const mq_message_t *message, mq_anchor_t anchor);
    struct mq_observer *next;
} mq_observer_t;

void mq_add_observer(mq_observer_t observer);

/* As mq_begin. */
mq_span_t mq_begin_observed(mq_pdu_t *pdu, tvbuff_t *tvb);
void mq_end_observed(mq_span_t root, const mq_message_t *message, mq_anchor_t anchor);

#endif
