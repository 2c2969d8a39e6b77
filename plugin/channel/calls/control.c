/* Segments that steer a channel: status, ping, reset, resynchronisation and socket actions.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "channel/calls/control.h"

static const char *meaning_of_flags(int flags)
{
    if (flags & (MQTCF_ERROR | MQTCF_DLQ_USED)) {
        return flags & MQTCF_ERROR ? "error" : "dead-letter queue used";
    }
    if (flags & (MQTCF_REQUEST_CLOSE | MQTCF_CLOSE_CHANNEL)) {
        return "closing";
    }
    return flags & MQTCF_ACCEPTED          ? "accepted"
           : flags & MQTCF_CONFIRM_REQUEST ? "please confirm"
                                           : NULL;
}

void mq_read_status(mq_segment_t *segment)
{
    mq_struct_t status = mq_view(segment->at, MQSTATUS, 0);

    if (mq_left(segment->at) >= MQ_WORD) {
        mq_read_grown(&segment->at, MQSTATUS, MQSTATUS_Length, &status);
    }
    int32_t code = mq_int(&status, MQSTATUS_Code);

    segment->detail = code ? mq_named(segment->at.pdu->pool, MQSTATUS_Code, code)
                           : meaning_of_flags(segment->flags);
    if (segment->flags & MQTCF_ERROR) {
        mq_remark(code ? &status : &segment->tsh, code ? MQSTATUS_Code : MQTSH_Flags1,
                  MQ_EXPERT_status, "The peer reports: %s", segment->detail);
    }
}

void mq_read_ping(mq_segment_t *segment)
{
    mq_struct_t ping;

    if (mq_left(segment->at) > 0 && mq_read_all(&segment->at, MQPING, &ping)) {
        mq_add_if_any(mq_rest(&ping), MQPING_Filler);
        mq_take(&segment->at, mq_left(segment->at));
        mq_end_subtree(ping.span, segment->at);
    }
}

void mq_read_reset(mq_segment_t *segment)
{
    mq_struct_t reset;

    if (mq_left(segment->at) > 0 && mq_read_all(&segment->at, MQRESET, &reset) &&
        segment->connection) {
        /* Whether the number is that of the last message or of the next is not confirmed. */
        segment->connection->next_sequence = 0;
    }
}

void mq_read_resync(mq_segment_t *segment)
{
    mq_add_if_any(mq_take(&segment->at, mq_left(segment->at)), MQRESYNC_Data);
}

void mq_read_socket_action(mq_segment_t *segment)
{
    mq_struct_t socket_action;

    if (!mq_read_grown(&segment->at, MQSOCKET, MQSOCKET_Parameter2, &socket_action)) {
        return;
    }
    int32_t action = mq_int(&socket_action, MQSOCKET_Action);
    int32_t id = mq_int(&socket_action, MQSOCKET_ConversationId);

    segment->detail = mq_name_of(MQSOCKET_Action, action);
    if (action == MQSOCK_START) {
        mq_forget_conversation(segment, id);
    }
    if (action == MQSOCK_START || action == MQSOCK_END) {
        mq_enter_conversation(segment, id);
    }
    if (action == MQSOCK_END) {
        mq_forget_conversation(segment, id);
    }
}
