/* Takes a segment through its steps: header, expansion, joining, body, outcome, summary.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "channel/stream/dissect.h"

#include "analysis/event.h"
#include "channel/calls/info.h"
#include "channel/calls/outcome.h"
#include "channel/calls/pairing.h"
#include "channel/calls/segment_types.h"
#include "channel/calls/xa.h"
#include "channel/stream/compression.h"
#include "channel/stream/joining.h"
#include "channel/stream/stock.h"
#include "channel/stream/tsh.h"
#include "tree/show.h"

#define UNSHARED_CONVERSATION 1

static void read_typed_body(mq_segment_t *segment)
{
    const mq_segment_type_t *type = mq_segment_type((uint8_t)segment->type);

    if (type->read) {
        type->read(segment);
    }
}

static void read_mqi_call(mq_segment_t *segment)
{
    mq_struct_t api = mq_view(segment->at, MQAPI, mq_place(MQAPI).size);
    int32_t compcode = mq_int(&api, MQAPI_CompCode);

    if (segment->is_reply && (compcode < MQCC_UNKNOWN || compcode > MQCC_FAILED)) {
        mq_give_up(&segment->at, "The reply has no valid completion code");
        return;
    }
    if (!mq_read_view(&segment->at, &api)) {
        return;
    }
    segment->hobj = mq_int(&api, MQAPI_Hobj);
    if (segment->exchange->peer == MQ_NO_ENTRY || !segment->is_reply) {
        mq_use_handle(segment);
    }
    if (segment->is_reply) {
        mq_set_outcome(segment, compcode, &api, MQAPI_Reason);
    }
    if (mq_has_failed(segment)) {
        /* The client ignores the body of a failed reply, so it may be short. */
        segment->at.pdu->partial = segment->at.pdu->cut_reported = true;
    }
    read_typed_body(segment);
}

static void read_call(mq_segment_t *segment)
{
    if (segment->is_reply) {
        mq_pair_reply(segment);
    }
    if (!(segment->traits & MQ_IS_XA)) {
        read_mqi_call(segment);
    } else if (mq_read_xa_header(segment)) {
        read_typed_body(segment);
    }
    if (!segment->is_reply && !segment->unanswered) {
        mq_await_reply(segment);
    }
}

static void classify(mq_segment_t *segment)
{
    const mq_segment_type_t *type = mq_segment_type((uint8_t)mq_int(&segment->tsh, MQTSH_Type));

    segment->flags = mq_int(&segment->tsh, MQTSH_Flags1);
    segment->traits = type->traits;
    segment->is_reply = type->traits & MQ_IS_REPLY;
    segment->type = type->request_type;
    segment->type_name = type->name;
    segment->event.verb = type->traits & MQ_MAY_BE_SPLIT ? type->name : NULL;
}

static void read_body(mq_segment_t *segment)
{
    const mq_struct_t *tsh = &segment->tsh;

    classify(segment);
    if (!mq_is_byte_order(mq_int(tsh, MQTSH_ByteOrder))) {
        segment->event.verb = NULL;
        mq_give_up(&segment->at, "The header has no valid byte order, as after a channel exit");
        return;
    }
    if (segment->type_name == NULL) {
        return;
    }
    mq_check_ccsid(tsh->span, mq_is_known(tsh->span.form) ? NULL : mq_item_of(tsh, MQTSH_CCSID));
    mq_expand(segment);
    if (!mq_gather(segment)) {
        return;
    }
    if (segment->traits & MQ_IS_CALL) {
        read_call(segment);
    } else {
        read_typed_body(segment);
    }
}

static void find_conversation_of(mq_segment_t *segment)
{
    const mq_struct_t *tsh = &segment->tsh;
    bool shared = mq_has(tsh, MQTSH_ConversationId);

    if (!mq_is_connection_wide(tsh)) {
        mq_enter_conversation(segment,
                              shared ? mq_int(tsh, MQTSH_ConversationId) : UNSHARED_CONVERSATION);
    }
}

void mq_dissect_segment(tvbuff_t *tvb, packet_info *pinfo, proto_tree *tree,
                        mq_connection_t *connection)
{
    mq_span_t root = mq_begin(tvb, pinfo, tree);
    mq_span_t context_tree = mq_add_subtree(mq_nowhere(root), MQCONTEXT);
    mq_segment_t segment = {.at = root, .tsh = mq_view_tsh(root), .event.pdu = root.pdu};

    root.pdu->on_wire = true;
    segment.at.form = segment.tsh.span.form;
    mq_enter_segment(&segment, connection);
    if (mq_read_view(&segment.at, &segment.tsh)) {
        find_conversation_of(&segment);
        read_body(&segment);
        mq_add_leftover(segment.at);
    }
    if (mq_is_cut(root)) {
        mq_note_cut(root);
    }
    segment.event.context = mq_context_of(&segment);
    mq_add_pairing(&segment, context_tree);
    mq_report_outcome(&segment);
    mq_publish(context_tree, &segment.event);
    mq_sum_up(&segment, root);
    mq_add_stock_fields(&segment, root);
}

void mq_dissect_stray_bytes(tvbuff_t *tvb, packet_info *pinfo, proto_tree *tree,
                            mq_connection_t *connection)
{
    mq_span_t root = mq_begin(tvb, pinfo, tree);
    mq_bytes_t bytes = mq_bytes(root);
    bool has_header = mq_has_tsh_eye_catcher(bytes);
    mq_line_t line;

    if (connection) {
        connection->losses++;
    }
    if (has_header) {
        mq_struct_t tsh = mq_view_tsh(root);

        mq_show(&tsh);
        mq_remark(&tsh, MQTSH_SegmentLength, MQ_EXPERT_length, "SegmentLength is %u, not %d to %d",
                  mq_segment_length(bytes), tsh.length, MQ_LONGEST_SEGMENT);
        mq_add_if_any(mq_from(root, tsh.length), MQ_undecoded);
    } else {
        mq_add(root, MQ_continuation);
    }
    if (mq_line_begin(&line, root.pdu)) {
        mq_say(&line, "", has_header ? "[Segment with a wrong length]" : "[Continuation]");
        mq_line_end(&line, root);
    }
}
