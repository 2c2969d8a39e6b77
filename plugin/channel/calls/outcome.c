/* Turns outcomes into expert items.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "channel/calls/outcome.h"

void mq_set_outcome(mq_segment_t *segment, int32_t compcode, const mq_struct_t *owner,
                    mq_field_t reason)
{
    segment->event.has_outcome = true;
    segment->event.compcode = compcode;
    segment->event.reason = mq_int(owner, reason);
    if (compcode != MQCC_OK) {
        segment->reason_item = mq_item_of(owner, reason);
    }
}

bool mq_is_noteworthy_failure(const mq_event_t *event)
{
    return event->has_outcome && event->compcode == MQCC_FAILED &&
           event->reason != MQRC_NO_MSG_AVAILABLE;
}

static bool is_conversion_failure(int32_t reason)
{
    return (reason >= MQRC_FORMAT_ERROR && reason <= MQRC_CONVERTED_MSG_TOO_BIG) ||
           reason == MQRC_DBCS_ERROR || reason == MQRC_CONVERTED_STRING_TOO_BIG;
}

static int32_t wanted_ccsid(const mq_segment_t *segment)
{
    int32_t ccsid = 0;

    if (segment->conversation) {
        ccsid = segment->type == MQTST_ASYNC_MESSAGE ? mq_handle_of(segment)->wanted_ccsid
                                                     : segment->conversation->wanted_ccsid;
    }
    ccsid = mq_remember(segment, MQ_MEMO_WANTED_CCSID, ccsid);
    return ccsid > 0 ? ccsid : mq_int(&segment->tsh, MQTSH_CCSID);
}

void mq_report_outcome(const mq_segment_t *segment)
{
    const mq_event_t *event = &segment->event;
    mq_span_t at = segment->at;

    if (!mq_is_noteworthy_failure(event) &&
        (!event->has_outcome || event->compcode != MQCC_WARNING)) {
        return;
    }
    const char *reason = mq_named(at.pdu->pool, MQ_reason, event->reason);
    const char *verb = event->verb ? event->verb : "The get";

    if (event->compcode == MQCC_FAILED) {
        mq_expert(at, segment->reason_item, MQ_EXPERT_call_failed, "%s failed: %s", verb, reason);
    } else if (event->message && is_conversion_failure(event->reason)) {
        mq_expert(at, segment->reason_item, MQ_EXPERT_conversion,
                  "The message was not converted from CCSID %d to CCSID %d: %s",
                  event->message->next.form.ccsid, wanted_ccsid(segment), reason);
    } else {
        mq_expert(at, segment->reason_item, MQ_EXPERT_call_warning, "%s completed with %s", verb,
                  reason);
    }
}
