/* Links the ledger's entries of requests and replies.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "channel/calls/pairing.h"

#include "tree/clock.h"

/* The flags of an entry. Its upper byte holds the verb of an SPI call. */
enum { IS_RESPONSE = 1, IS_DELIVERY = 2, WAITS = 4, VERB_SHIFT = 8 };

static uint32_t *request_slot(const mq_segment_t *segment)
{
    int index = segment->type % (MQ_CALL_TYPES / 2);

    return &segment->conversation
                ->requests[segment->traits & MQ_IS_XA ? MQ_CALL_TYPES / 2 + index : index];
}

void mq_await_reply(mq_segment_t *segment)
{
    if (segment->conversation) {
        *request_slot(segment) = segment->number;
    }
}

static void answer(mq_segment_t *segment, uint32_t request_number)
{
    mq_exchange_t *request = mq_exchange(request_number);

    if (request_number != MQ_NO_ENTRY) {
        request->peer = segment->number;
        segment->exchange->peer = request_number;
        segment->exchange->context = request->context;
        segment->exchange->entry.flags |= IS_RESPONSE;
    }
}

void mq_pair_reply(mq_segment_t *segment)
{
    if (segment->conversation) {
        answer(segment, *request_slot(segment));
        *request_slot(segment) = MQ_NO_ENTRY;
    }
}

void mq_anticipate_reply(mq_segment_t *segment)
{
    if (segment->conversation && *request_slot(segment) != MQ_NO_ENTRY) {
        segment->exchange->context = mq_exchange(*request_slot(segment))->context;
    }
}

void mq_pair_confirmation(mq_segment_t *segment)
{
    mq_conversation_t *conversation = segment->conversation;
    void *id = GINT_TO_POINTER(mq_int(&segment->tsh, MQTSH_RequestId));

    if (conversation == NULL) {
        return;
    }
    if (segment->flags & MQTCF_CONFIRM_REQUEST) {
        if (conversation->confirmations == NULL) {
            conversation->confirmations =
                wmem_map_new(wmem_file_scope(), g_direct_hash, g_direct_equal);
        }
        wmem_map_insert(conversation->confirmations, id, GUINT_TO_POINTER(segment->number));
    } else if (conversation->confirmations && segment->type == MQTST_NOTIFICATION) {
        answer(segment, GPOINTER_TO_UINT(wmem_map_remove(conversation->confirmations, id)));
    }
}

void mq_pair_delivery(mq_segment_t *segment, mq_span_t header)
{
    mq_handle_t *handle = mq_handle_of(segment);
    mq_exchange_t *delivery = segment->exchange;

    /* Only the first message of a stream tells how long the application waited. */
    if (handle && handle->requested_by != MQ_NO_ENTRY) {
        delivery->peer = handle->requested_by;
        delivery->entry.flags |= IS_DELIVERY;
        handle->requested_by = MQ_NO_ENTRY;
    }
    if (delivery->entry.flags & IS_DELIVERY) {
        const mq_exchange_t *request = mq_exchange(delivery->peer);

        mq_add_link(header, MQASYNC_requested_in, request->entry.frame);
        mq_add_time(mq_nowhere(header), MQASYNC_waited,
                    mq_time_between(request->time, delivery->time));
    }
}

void mq_mark_waiting(mq_segment_t *segment, int32_t get_options, int32_t wait_interval)
{
    if (segment->connection && get_options & MQGMO_WAIT && wait_interval != 0) {
        segment->exchange->entry.flags |= WAITS;
    }
}

void mq_set_spi_verb(mq_segment_t *segment, int32_t verb)
{
    if (verb == 0 && segment->is_reply) {
        verb = mq_exchange(segment->exchange->peer)->entry.flags >> VERB_SHIFT;
    }
    const char *name = mq_name_of(MQSPI_Verb, verb);

    if (name) {
        segment->event.verb = name;
    }
    if (name && segment->connection) {
        segment->exchange->entry.flags |= verb << VERB_SHIFT;
    }
}

void mq_add_pairing(mq_segment_t *segment, mq_span_t context_tree)
{
    const mq_exchange_t *exchange = segment->exchange;
    const mq_exchange_t *peer = mq_exchange(exchange->peer);

    if (!(exchange->entry.flags & (IS_RESPONSE | IS_DELIVERY))) {
        mq_add_link(context_tree, MQ_response_in, peer->entry.frame);
        return;
    }
    segment->event.answers = true;
    segment->event.waited = peer->entry.flags & WAITS;
    segment->event.request_time = mq_time_between(0, peer->time);
    if (exchange->entry.flags & IS_RESPONSE) {
        mq_add_link(context_tree, MQ_response_to, peer->entry.frame);
        mq_add_time(mq_nowhere(context_tree), MQ_time, mq_time_between(peer->time, exchange->time));
    }
}
