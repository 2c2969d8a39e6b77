/* Takes a segment through its steps: header, expansion, joining, body, outcome, summary.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "channel/stream/dissect.h"

#include "analysis/publish.h"
#include "channel/calls/handles.h"
#include "channel/calls/info.h"
#include "channel/calls/outcome.h"
#include "channel/calls/pairing.h"
#include "channel/calls/segment_types.h"
#include "channel/calls/xa.h"
#include "channel/stream/compression.h"
#include "channel/stream/joining.h"
#include "channel/stream/stock.h"
#include "channel/stream/tsh.h"
#include "message/segmentation.h"
#include "tree/show.h"

#define UNSHARED_CONVERSATION 1

static mq_ledger_t ledger = {MQ_LEDGER_SEGMENTS, {.record_size = sizeof(mq_segment_record_t)}};

static void start_file(void)
{
    mq_store_reset(&ledger.store);
}

void mq_register_segments(void)
{
    register_init_routine(start_file);
}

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
    if (!segment->record->answers) {
        mq_use_handle(segment);
    }
    if (segment->is_reply) {
        mq_set_outcome(segment, MQ_BY_REASON, compcode, &api, MQAPI_Reason);
    } else if (segment->connection) {
        mq_call_to_fill(segment)->hobj = segment->hobj;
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
    } else {
        mq_start_call(segment);
    }
    if (!(segment->traits & MQ_IS_XA)) {
        read_mqi_call(segment);
    } else if (mq_read_xa_header(segment)) {
        read_typed_body(segment);
    }
    const mq_call_t *call = mq_call_to_fill(segment);

    if (call && !segment->is_reply && !(mq_is_put(call) && call->options & MQPMO_ASYNC_RESPONSE)) {
        mq_await_reply(segment);
    } else if (call && mq_is_put(call) && mq_has_failed(segment)) {
        mq_withdraw_segment(segment->record->call);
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
    if (segment->connection) {
        segment->record->mqi = (uint8_t)type->mqi;
    }
    if (type->traits & MQ_IS_CALL || type->mqi != MQ_MQI_NONE) {
        bool from_server = segment->is_reply || segment->type == MQTST_ASYNC_MESSAGE;

        mq_learn_client(segment, segment->side != from_server);
    }
}

static void read_body(mq_segment_t *segment)
{
    const mq_struct_t *tsh = &segment->tsh;

    if (!mq_is_byte_order(mq_int(tsh, MQTSH_ByteOrder))) {
        mq_give_up(&segment->at, "The header has no valid byte order, as after a channel exit");
        return;
    }
    classify(segment);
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

static void publish(mq_segment_t *segment, mq_span_t context_tree, mq_span_t root)
{
    const mq_segment_record_t *record = segment->record;
    mq_call_t *call = mq_call_to_fill(segment);
    mq_event_t *event = &segment->event;

    if (call && (record->starts_call || record->ends_call)) {
        call->context = record->context;
        call->untimed |= record->misplaced;
    }
    event->context = mq_context_of(segment);
    event->mqi = record->mqi;
    event->call = record->call;
    event->starts_call = record->starts_call;
    event->ends_call = record->ends_call;
    mq_add_pairing(segment, context_tree);
    mq_report_outcome(segment);
    mq_publish(event, context_tree, root);
}

void mq_dissect_segment(tvbuff_t *tvb, packet_info *pinfo, proto_tree *tree,
                        mq_connection_t *connection)
{
    mq_span_t root = mq_begin(tvb, pinfo, tree);
    mq_span_t context_tree = mq_add_subtree(mq_nowhere(root), MQCONTEXT);
    mq_segment_t segment = {.at = root, .tsh = mq_view_tsh(root), .event.pdu = root.pdu};

    root.pdu->on_wire = true;
    segment.at.form = segment.tsh.span.form;
    segment.record = mq_stored(&ledger.store, mq_ledger_next(&ledger, pinfo, root.pdu->frame));
    segment.connection = connection;
    if (connection) {
        segment.side = mq_side_of(connection, pinfo);
        segment.record->context = connection->context;
    }
    if (mq_read_view(&segment.at, &segment.tsh)) {
        find_conversation_of(&segment);
        read_body(&segment);
        mq_add_leftover(segment.at);
    }
    if (mq_is_cut(root)) {
        mq_note_cut(root);
    }
    publish(&segment, context_tree, root);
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
        connection->losses.sides[mq_side_of(connection, pinfo)]++;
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
