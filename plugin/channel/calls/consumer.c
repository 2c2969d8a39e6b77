/* How a client receives on a shared connection: it requests messages, and they come
 * asynchronously, with notifications in between.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "channel/calls/consumer.h"

#include "channel/calls/call_data.h"
#include "channel/calls/outcome.h"
#include "channel/calls/pairing.h"
#include "message/descriptor.h"
#include "tree/show.h"

#define TOKEN_SIZE 16

static void read_selection(mq_segment_t *segment, const mq_struct_t *request)
{
    static const struct {
        int32_t option;
        mq_field_t field;
        int size;
    } keys[] = {
        {MQMO_MATCH_MSG_ID, MQREQUEST_MsgId, MQ_ID_SIZE},
        {MQMO_MATCH_CORREL_ID, MQREQUEST_CorrelId, MQ_ID_SIZE},
        {MQMO_MATCH_GROUP_ID, MQREQUEST_GroupId, MQ_ID_SIZE},
        {MQMO_MATCH_MSG_TOKEN, MQREQUEST_MsgToken, TOKEN_SIZE},
    };
    mq_span_t rest = mq_rest(request);

    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        if (mq_int(request, MQREQUEST_MatchOptions) & keys[i].option) {
            mq_add_if_any(mq_take_stated(&rest, request, MQREQUEST_MatchOptions, keys[i].size),
                          keys[i].field);
        }
    }
    segment->at.offset = rest.offset;
    mq_end_subtree(request->span, rest);
}

void mq_read_request_for_messages(mq_segment_t *segment)
{
    int32_t flags = mq_word(segment->at, mq_place(MQREQUEST_Flags).offset);
    bool selects = flags & MQRMF_SELECTION;
    int length = selects ? mq_place(MQREQUEST).size : mq_place(MQREQUEST_SelectionIndex).offset;
    mq_struct_t request;

    if (!mq_read(&segment->at, MQREQUEST, length, &request)) {
        return;
    }
    segment->hobj = mq_int(&request, MQREQUEST_Hobj);
    mq_use_handle(segment);
    read_selection(segment, &request);
    mq_pair_confirmation(segment);
    mq_mark_waiting(segment, mq_int(&request, MQREQUEST_Options),
                    mq_int(&request, MQREQUEST_WaitInterval));
    mq_handle_t *handle = mq_handle_of(segment);

    if (handle) {
        handle->requested_by = segment->number;
        handle->wanted_ccsid =
            selects ? mq_int(&request, MQREQUEST_CodedCharSetId) : handle->wanted_ccsid;
    }
}

/* An empty name means the same as last time on this handle. */
static void read_queue_name(mq_segment_t *segment, const mq_struct_t *header)
{
    mq_span_t rest = mq_rest(header);
    int length = mq_int(header, MQASYNC_ResolvedQNameLength);
    mq_span_t name = mq_take_stated(&rest, header, MQASYNC_ResolvedQNameLength, length);

    if (length > 0) {
        mq_add_text(name, MQASYNC_ResolvedQName);
        mq_learn_resolved_queue(segment, mq_span_text(name).text);
    }
    mq_take_padding(&rest, header->length + length);
    segment->at.offset = rest.offset;
    mq_end_subtree(header->span, rest);
}

void mq_read_async_message(mq_segment_t *segment)
{
    mq_span_t *at = &segment->at;
    mq_struct_t header;
    mq_struct_t md;
    bool whole = mq_read_all(at, MQASYNC, &header);

    segment->hobj = mq_int(&header, MQASYNC_Hobj);
    mq_use_handle(segment);
    if (!whole) {
        return;
    }
    int32_t delivered = mq_int(&header, MQASYNC_DeliveredLength);
    int32_t length = mq_int(&header, MQASYNC_MessageLength);

    read_queue_name(segment, &header);
    mq_set_outcome(segment, mq_int(&header, MQASYNC_Reason) ? MQCC_WARNING : MQCC_OK, &header,
                   MQASYNC_Reason);
    mq_pair_delivery(segment, header.span);
    if (!mq_read_md(at, &md)) {
        return;
    }
    if (at->pdu->adrift) {
        mq_regain_track(at, (mq_left(*at) - MAX(delivered, 0)) & -MQ_WORD);
    }
    if (mq_int(&header, MQASYNC_Status) & MQAMS_MPH) {
        mq_read_mph(at);
    }
    mq_span_t data =
        mq_take_data(segment, at, mq_item_of(&header, MQASYNC_DeliveredLength), delivered);

    if (delivered < length) {
        mq_note_truncation(*at, mq_item_of(&header, MQASYNC_MessageLength), delivered, length);
    }
    mq_carry(segment, &md, data, 0);
}

void mq_read_notification(mq_segment_t *segment)
{
    mq_struct_t notification;

    if (!mq_read_all(&segment->at, MQNOTIFICATION, &notification)) {
        return;
    }
    int32_t code = mq_int(&notification, MQNOTIFICATION_Code);

    segment->hobj = mq_int(&notification, MQNOTIFICATION_Hobj);
    segment->detail = mq_name_of(MQNOTIFICATION_Code, code);
    mq_use_handle(segment);
    mq_pair_confirmation(segment);
    if (code == MQNOTE_STREAMING_FAILURE) {
        mq_set_outcome(segment, MQCC_FAILED, &notification, MQNOTIFICATION_Value);
    } else if (code == MQNOTE_CONNECTION_STATE || code == MQNOTE_QUEUE_STATE) {
        mq_add_flags(mq_field_span(&notification, MQNOTIFICATION_Value), MQNOTIFICATION_State,
                     (uint32_t)mq_int(&notification, MQNOTIFICATION_Value));
    }
}
