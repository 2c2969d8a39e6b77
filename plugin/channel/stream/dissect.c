/* Takes a segment through its steps: header, expansion, joining, body, outcome, summary.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "channel/stream/dissect.h"

#include "activity/trace.h"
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
#include "tree/preferences.h"
#include "tree/show.h"

#define UNSHARED_CONVERSATION 1
#define MOST_PACKET_LINKS 100

static int pdu_size_field;

void mq_find_tcp_fields(void)
{
    pdu_size_field = proto_registrar_get_id_byname("tcp.pdu.size");
}

/* For a segment of which too little is known to follow its conversation. */
static void count_as_lost(const mq_segment_t *segment)
{
    if (segment->connection) {
        mq_count_loss(segment->connection, segment->side, mq_left(segment->tsh.span));
    }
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
        count_as_lost(segment);
        return;
    }
    if (!mq_read_view(&segment->at, &api)) {
        count_as_lost(segment);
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
        mq_mark_partial(segment->at.pdu, MQ_CUT_BY_MQ);
        segment->at.pdu->cut_reported = true;
    }
    read_typed_body(segment);
}

static bool gets_reply(const mq_call_t *call)
{
    return !mq_is_put(call) || !(call->options & MQPMO_ASYNC_RESPONSE);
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

    if (segment->conversation && (call->mqi == MQ_MQI_MQOPEN || call->mqi == MQ_MQI_MQSUB)) {
        segment->conversation->unanswered_opens +=
            segment->is_reply ? -segment->record->answers : 1;
    }
    if (call && !segment->is_reply && gets_reply(call)) {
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
    segment->from_server =
        segment->is_reply || segment->type == MQTST_ASYNC_MESSAGE ||
        (segment->type == MQTST_NOTIFICATION && !(segment->flags & MQTCF_CONFIRM_REQUEST));
    if (type->traits & MQ_IS_CALL || type->mqi != MQ_MQI_NONE) {
        mq_learn_client(segment, segment->side != segment->from_server);
    }
}

/* An unfinished call has the header of its first segment, and the context found there. */
static void take_up_unfinished(mq_segment_t *segment)
{
    const mq_split_call_t *call = (const mq_split_call_t *)mq_notes(segment)->part.run;

    if (segment->connection) {
        segment->record->context = call->context;
        segment->losses = call->losses;
    }
    segment->joined = true;
    segment->at = mq_show_run(segment->at, &call->run);
}

/* Returns whether there is a body to read. */
static bool find_body(mq_segment_t *segment, const mq_packet_t *packet)
{
    const mq_struct_t *tsh = &segment->tsh;

    if (!mq_is_byte_order(mq_int(tsh, MQTSH_ByteOrder))) {
        mq_give_up(&segment->at, "The header has no valid byte order, as after a channel exit");
        count_as_lost(segment);
        return false;
    }
    classify(segment);
    if (segment->type_name == NULL) {
        mq_mark_incomplete(tsh->span.pdu, MQ_UNREADABLE);
        return false;
    }
    mq_check_ccsid(tsh->span, mq_is_known(tsh->span.form) ? NULL : mq_item_of(tsh, MQTSH_CCSID));
    if (segment->record->piece == MQ_PIECE_UNFINISHED) {
        take_up_unfinished(segment);
        return true;
    }
    mq_expand(segment);
    return mq_gather(segment, packet);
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
    if (segment->connection) {
        event->link = segment->connection->link;
        event->losses = segment->connection->losses;
        event->hobj = segment->hobj;
    }
    event->context = mq_context_of(segment);
    event->mqi = record->mqi;
    event->call = record->call;
    event->starts_call = record->starts_call;
    event->ends_call = record->ends_call;
    mq_add_pairing(segment, context_tree);
    mq_report_outcome(segment);
    mq_publish(event, context_tree, root);
    mq_follow_activity(event, root);
}

static void dissect_segment(const mq_packet_t *packet, int side, mq_segment_record_t *record,
                            mq_span_t root)
{
    mq_span_t context_tree = mq_add_subtree(mq_nowhere(root), MQCONTEXT);
    mq_segment_t segment = {.at = root,
                            .tsh = mq_view_tsh(root),
                            .event.pdu = root.pdu,
                            .connection = packet->connection,
                            .side = side,
                            .record = record};
    mq_span_t body = mq_first(root, 0);

    segment.at.form = segment.tsh.span.form;
    if (segment.connection) {
        segment.losses = segment.connection->losses;
        record->context = segment.connection->context;
    }
    if (mq_is_cut(root)) {
        mq_note_cut(root);
    }
    if (!mq_read_view(&segment.at, &segment.tsh)) {
        count_as_lost(&segment);
    } else {
        find_conversation_of(&segment);
        if (find_body(&segment, packet)) {
            body = segment.at;
            (segment.traits & MQ_IS_CALL ? read_call : read_typed_body)(&segment);
        }
        /* A compressed segment is padded twice: before and after. */
        if (segment.was_compressed && mq_left(segment.at) < 2 * MQ_WORD) {
            mq_add_if_any(mq_take(&segment.at, mq_left(segment.at)), MQ_padding);
        }
        mq_add_leftover(segment.at);
    }
    publish(&segment, context_tree, root);
    mq_sum_up(&segment, root);
    mq_add_stock_fields(&segment, root, body);
    mq_redact(root, segment.event.message,
              record->piece == MQ_PIECE_SEGMENT ? packet->anchor : (mq_anchor_t){0});
}

static const char *show_strays(mq_span_t root)
{
    mq_bytes_t bytes = mq_bytes(root);

    if (!mq_has_tsh_eye_catcher(bytes) || root.pdu->incomplete == MQ_CUT ||
        mq_match_tsh(bytes, MQ_TSH_EXPECTED) != MQ_MATCH_NO) {
        mq_add(root, MQ_continuation);
        if (mq_is_cut(root) || root.pdu->incomplete == MQ_CUT) {
            mq_note_cut(root);
        }
        return "[Continuation]";
    }
    mq_struct_t tsh = mq_view_tsh(root);

    mq_show(&tsh);
    root.pdu->incomplete = MQ_UNREADABLE;
    mq_remark(&tsh, MQTSH_SegmentLength, MQ_EXPERT_length, "SegmentLength is %u, not %d to %d",
              mq_segment_length(bytes), tsh.length, MQ_LONGEST_SEGMENT);
    mq_add_if_any(mq_from(root, tsh.length), MQ_undecoded);
    return "[Segment with a wrong length]";
}

static const char *show_gap(mq_span_t root, int length)
{
    proto_item *item = mq_add_number(mq_nowhere(root), MQ_gap, length);

    if (root.pdu->incomplete == MQ_CUT) {
        mq_note_cut(root);
    } else {
        mq_expert(root, item, MQ_EXPERT_lost_segment, "%d bytes of the connection are missing%s",
                  length,
                  mq_preferences.repair_tcp
                      ? ""
                      : ". If they were retransmitted, ibmmq.repair_tcp finds them, as does "
                        "tcp.reassemble_out_of_order where nothing else is lost");
    }
    return wmem_strdup_printf(root.pdu->pool, "[Gap of %d bytes]", length);
}

static void dissect_other(const mq_segment_record_t *record, mq_span_t root)
{
    mq_line_t line;

    mq_mark_incomplete(root.pdu, record->notes->cause);
    const char *text =
        record->piece == MQ_PIECE_GAP ? show_gap(root, record->length) : show_strays(root);

    mq_add_incomplete(root);
    mq_publish_damage(root.pdu, record->context);
    if (mq_line_begin(&line, root.pdu)) {
        mq_say(&line, "", text);
        mq_line_end(&line, root);
    }
}

/* The start of a header is safe, and without it the damage would read as another kind. */
static void redact_damage(const mq_packet_t *packet, const mq_segment_record_t *record,
                          mq_span_t root)
{
    if (root.pdu->survey && record->notes->kept.frames &&
        mq_match_tsh(mq_bytes(root), MQ_TSH_EXPECTED) == MQ_MATCH_MAYBE) {
        mq_note_use(root, mq_info(MQTSH_SegmentLength));
        mq_redact(root, NULL, packet->anchor);
    }
}

static tvbuff_t *bytes_of(const mq_packet_t *packet, const mq_segment_record_t *record)
{
    const mq_kept_t *kept = record->notes ? &record->notes->kept : NULL;

    if (kept && kept->data) {
        tvbuff_t *tvb = tvb_new_child_real_data(packet->tvb, kept->data, (unsigned)kept->captured,
                                                kept->length);

        add_new_data_source(packet->pinfo, tvb, "MQ segment");
        return tvb;
    }
    if (record->piece == MQ_PIECE_GAP) {
        return tvb_new_subset_length(packet->tvb, 0, 0);
    }
    bool is_all = record->offset == 0 && record->length == (int)tvb_reported_length(packet->tvb);

    return is_all ? packet->tvb
                  : tvb_new_subset_length(packet->tvb, record->offset, record->length);
}

static void link_to_packets(mq_span_t root, wmem_array_t *frames)
{
    mq_span_t list = mq_add_subtree(mq_nowhere(root), MQPACKETS);

    for (unsigned i = 0; i < wmem_array_get_count(frames); i++) {
        uint32_t frame = *(uint32_t *)wmem_array_index(frames, i);

        if (frame != root.pdu->number) {
            mq_depend_on_frame(root.pdu->pinfo, frame);
            mq_add_link(list, MQPACKETS_Packet, i < MOST_PACKET_LINKS ? frame : 0);
        }
    }
}

void mq_dissect_piece(const mq_packet_t *packet, int side, mq_segment_record_t *record)
{
    if (record->piece == MQ_PIECE_GAP && record->length == 0) {
        return;
    }
    tvbuff_t *tvb = bytes_of(packet, record);
    bool is_damage = record->piece == MQ_PIECE_STRAY || record->piece == MQ_PIECE_GAP;
    mq_pdu_t *pdu = mq_pdu_in(packet->shared, packet->pinfo, packet->tree);
    mq_span_t root = mq_begin(mq_surveyed(pdu), tvb);

    root.pdu->on_wire = true;
    root.pdu->number = packet->frame;
    root.pdu->time = packet->time;
    if (record->notes) {
        root.pdu->cut_cause = record->notes->cause ? record->notes->cause : MQ_CUT;
    }
    if (record->notes && record->notes->kept.frames) {
        link_to_packets(root, record->notes->kept.frames);
    }
    if (is_damage) {
        record->context = packet->connection ? packet->connection->context : record->context;
        dissect_other(record, root);
        redact_damage(packet, record, root);
        return;
    }
    dissect_segment(packet, side, record, root);

    /* TCP's own loop would have added this field, which filters may rely on. */
    if (packet->tree && proto_field_is_referenced(packet->tree, pdu_size_field)) {
        proto_item_set_hidden(
            proto_tree_add_uint(packet->tree, pdu_size_field, tvb, 0, 0, tvb_reported_length(tvb)));
    }
}
