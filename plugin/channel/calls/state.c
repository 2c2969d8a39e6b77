/* Keeps the state of channels for the length of a capture file.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "channel/calls/state.h"

#include "analysis/context.h"
#include "channel/calls/segment.h"
#include "internals.h"
#include "tree/clock.h"

static mq_ledger_t ledger = {.id = MQ_LEDGER_SEGMENTS, .entry_size = sizeof(mq_exchange_t)};
static wmem_map_t *memos[MQ_MEMO_COUNT];
static uint32_t conversation_count;
static mq_connection_t *recent[1024];
static int tcp_protocol;

static wmem_map_t *new_map(void)
{
    return wmem_map_new(wmem_file_scope(), g_direct_hash, g_direct_equal);
}

static void start_file(void)
{
    mq_ledger_reset(&ledger);
    mq_reset_contexts();
    for (int memo = 0; memo < MQ_MEMO_COUNT; memo++) {
        memos[memo] = new_map();
    }
    conversation_count = 0;
    memset(recent, 0, sizeof recent);
    tcp_protocol = proto_get_id_by_filter_name("tcp");
}

void mq_register_state(void)
{
    register_init_routine(start_file);
}

static mq_connection_t *find_or_add_connection(packet_info *pinfo)
{
    conversation_t *conversation = find_or_create_conversation(pinfo);
    mq_connection_t *connection = conversation_get_proto_data(conversation, mq_protocol);

    if (connection == NULL) {
        connection = wmem_new0(wmem_file_scope(), mq_connection_t);
        connection->stream = conversation;
        connection->tcp = conversation_get_proto_data(conversation, tcp_protocol);
        connection->conversations = new_map();
        conversation_add_proto_data(conversation, mq_protocol, connection);
    }
    return connection;
}

mq_connection_t *mq_connection_of(packet_info *pinfo)
{
    mq_connection_t **slot = &recent[(pinfo->srcport ^ pinfo->destport) % G_N_ELEMENTS(recent)];

    if (PINFO_FD_VISITED(pinfo)) {
        return NULL;
    }
    /* epan's search costs a tenth of a segment's dissection. TCP has just made it, and stamped the
     * stream with this frame, so the connection that last had these ports is tried first. */
    if (*slot == NULL || mq_last_frame_of((*slot)->stream) != pinfo->num) {
        *slot = find_or_add_connection(pinfo);
    }
    (*slot)->losses += mq_tcp_follows_gap((*slot)->tcp);
    return *slot;
}

mq_exchange_t *mq_exchange(uint32_t number)
{
    return mq_ledger_entry(&ledger, number);
}

void mq_enter_segment(mq_segment_t *segment, mq_connection_t *connection)
{
    segment->connection = connection;
    segment->number = mq_ledger_next(&ledger, segment->at.pdu);
    segment->exchange = mq_exchange(segment->number);
    if (connection) {
        segment->exchange->time = mq_frame_time(segment->at.pdu->pinfo);
        segment->exchange->context = connection->context;
    }
}

void mq_enter_conversation(mq_segment_t *segment, int32_t id)
{
    mq_connection_t *connection = segment->connection;

    if (connection == NULL) {
        return;
    }
    mq_conversation_t *conversation =
        wmem_map_lookup(connection->conversations, GINT_TO_POINTER(id));

    if (conversation == NULL) {
        conversation = wmem_new0(wmem_file_scope(), mq_conversation_t);
        conversation->handles = new_map();
        conversation->context = mq_context_with(
            connection->context, (mq_context_t){.conversation = ++conversation_count});
        wmem_map_insert(connection->conversations, GINT_TO_POINTER(id), conversation);
    }
    segment->conversation = conversation;
    segment->exchange->context = conversation->context;
}

void mq_forget_conversation(const mq_segment_t *segment, int32_t id)
{
    if (segment->connection) {
        wmem_map_remove(segment->connection->conversations, GINT_TO_POINTER(id));
    }
}

const mq_context_t *mq_context_of(const mq_segment_t *segment)
{
    return mq_context(segment->exchange->context);
}

void mq_learn(mq_segment_t *segment, mq_reach_t reach, mq_context_t names)
{
    if (segment->connection == NULL) {
        return;
    }
    segment->exchange->context = mq_context_with(segment->exchange->context, names);
    if (reach >= MQ_FOR_CONVERSATION && segment->conversation) {
        segment->conversation->context = mq_context_with(segment->conversation->context, names);
    }
    if (reach == MQ_FOR_CONNECTION) {
        segment->connection->context = mq_context_with(segment->connection->context, names);
    }
}

static mq_handle_t *find_handle(const mq_segment_t *segment)
{
    const mq_conversation_t *conversation = segment->conversation;

    return conversation ? wmem_map_lookup(conversation->handles, GINT_TO_POINTER(segment->hobj))
                        : NULL;
}

mq_handle_t *mq_handle_of(const mq_segment_t *segment)
{
    if (find_handle(segment) == NULL) {
        mq_bind_handle(segment, segment->hobj);
    }
    return find_handle(segment);
}

void mq_use_handle(mq_segment_t *segment)
{
    const mq_handle_t *handle = find_handle(segment);

    if (handle && segment->traits & MQ_USES_HANDLE) {
        segment->exchange->context = handle->context;
    }
}

void mq_bind_handle(const mq_segment_t *segment, int32_t hobj)
{
    if (segment->conversation) {
        mq_handle_t *handle = wmem_new0(wmem_file_scope(), mq_handle_t);

        mq_release_handle(segment, hobj);
        handle->context = segment->exchange->context;
        wmem_map_insert(segment->conversation->handles, GINT_TO_POINTER(hobj), handle);
    }
}

void mq_release_handle(const mq_segment_t *segment, int32_t hobj)
{
    void *handle = segment->conversation
                       ? wmem_map_remove(segment->conversation->handles, GINT_TO_POINTER(hobj))
                       : NULL;

    if (handle) {
        wmem_free(wmem_file_scope(), handle);
    }
}

void mq_learn_resolved_queue(mq_segment_t *segment, const char *queue)
{
    if (segment->conversation && *queue && mq_context_of(segment)->queue == NULL) {
        mq_learn(segment, MQ_FOR_SEGMENT, (mq_context_t){.queue = queue});
        if (segment->hobj > 0) {
            mq_handle_of(segment)->context = segment->exchange->context;
        }
    }
}

const void *mq_remember_pointer(const mq_segment_t *segment, mq_memo_t memo, const void *value)
{
    void *key = GUINT_TO_POINTER(segment->number);

    if (segment->connection && value) {
        wmem_map_insert(memos[memo], key, (void *)value);
    }
    return segment->connection ? value : wmem_map_lookup(memos[memo], key);
}

int32_t mq_remember(const mq_segment_t *segment, mq_memo_t memo, int32_t value)
{
    return GPOINTER_TO_INT(mq_remember_pointer(segment, memo, GINT_TO_POINTER(value)));
}
