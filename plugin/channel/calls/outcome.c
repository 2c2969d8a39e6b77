/* Turns outcomes into expert items.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "channel/calls/outcome.h"

void mq_set_outcome(mq_segment_t *segment, mq_code_kind_t kind, int32_t compcode,
                    const mq_struct_t *owner, mq_field_t code)
{
    mq_outcome_t outcome = {mq_int(owner, code), (int8_t)compcode, (uint8_t)kind, false};

    segment->event.outcome = outcome;
    if (mq_is_failure(outcome)) {
        segment->event.failure = outcome;
    }
    if (compcode != MQCC_OK) {
        segment->reason_item = mq_item_of(owner, code);
    }
}

static bool is_conversion_failure(int32_t reason)
{
    return (reason >= MQRC_FORMAT_ERROR && reason <= MQRC_CONVERTED_MSG_TOO_BIG) ||
           reason == MQRC_DBCS_ERROR || reason == MQRC_CONVERTED_STRING_TOO_BIG;
}

static int32_t wanted_ccsid(const mq_segment_t *segment)
{
    int32_t ccsid = mq_call_of(segment)->wanted_ccsid;

    return ccsid > 0 ? ccsid : mq_int(&segment->tsh, MQTSH_CCSID);
}

static const char *how_credentials_came(const mq_call_t *call, int32_t reason)
{
    if (call->mqi != MQ_MQI_MQCONN || reason != MQRC_NOT_AUTHORIZED) {
        return "";
    }
    if (call->credentials & (MQ_MQCSP_TOKEN | MQ_MQCSP_PASSWORD)) {
        return call->credentials & MQ_MQCSP_TOKEN ? ". A token was sent in an MQCSP"
                                                  : ". The password was sent in an MQCSP";
    }
    if (!(call->credentials & MQ_CREDENTIALS_KNOWN)) {
        return "";
    }
    return call->credentials & MQ_PASSWORD_IN_USERID
               ? ". The password was sent in USERID (compatibility mode), with no MQCSP"
               : ". No password or token was sent";
}

void mq_report_outcome(const mq_segment_t *segment)
{
    const mq_event_t *event = &segment->event;
    mq_outcome_t outcome = event->outcome;
    mq_span_t at = segment->at;

    if (!mq_is_failure(outcome) && outcome.compcode != MQCC_WARNING) {
        return;
    }
    const char *code = mq_outcome_text(at.pdu->pool, outcome);
    const char *verb = event->verb ? event->verb : "The get";

    if (outcome.kind == MQ_BY_STATUS) {
        mq_expert(at, segment->reason_item, MQ_EXPERT_status, "The peer reports: %s", code);
    } else if (outcome.compcode == MQCC_FAILED) {
        mq_report_failure(at, segment->reason_item, outcome.code,
                          wmem_strconcat(at.pdu->pool, verb, " failed: ", code,
                                         how_credentials_came(mq_call_of(segment), outcome.code),
                                         NULL));
    } else if (event->message && is_conversion_failure(outcome.code)) {
        mq_expert(at, segment->reason_item, MQ_EXPERT_conversion,
                  "The message was not converted from CCSID %d to CCSID %d: %s",
                  event->message->next.form.ccsid, wanted_ccsid(segment), code);
    } else {
        mq_expert(at, segment->reason_item, MQ_EXPERT_call_warning, "%s completed with %s", verb,
                  code);
    }
}
