/* -z ibmmq,redact[,names][,FIELD...] prints what mqredact is to put in place of each segment. Its
 * lines are for that program alone, and may change with it.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_PLAN_H
#define MQ_PLAN_H

#include "message/message.h"
#include "tree/survey.h"

/* Where a segment starts: so many bytes before the end of a frame's payload. */
typedef struct {
    uint32_t frame; /* 0 if its bytes are not in the capture as they are read */
    int before_end;
} mq_anchor_t;

void mq_register_redaction(void);

static inline mq_pdu_t *mq_surveyed(mq_pdu_t *pdu)
{
    if (mq_takes_surveys && pdu->first_pass) {
        mq_start_survey(pdu);
    }
    return pdu;
}

void mq_end_survey(mq_span_t root, const mq_message_t *message, mq_anchor_t anchor);

/* For a PDU that went through mq_surveyed, once it is dissected. */
static inline void mq_redact(mq_span_t root, const mq_message_t *message, mq_anchor_t anchor)
{
    if (root.pdu->survey) {
        mq_end_survey(root, message, anchor);
    }
}

#endif
