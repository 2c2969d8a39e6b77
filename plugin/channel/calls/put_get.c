/* MQPUT, MQPUT1 and MQGET.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "channel/calls/put_get.h"

#include "analysis/tracking.h"
#include "channel/calls/call_data.h"
#include "channel/calls/mqi_structures.h"
#include "channel/calls/outcome.h"
#include "channel/calls/pairing.h"
#include "message/descriptor.h"

static void learn_from_reply(mq_segment_t *segment, const mq_struct_t *options, mq_field_t queue)
{
    if (segment->conversation && mq_context_of(segment)->queue == NULL &&
        mq_context_of(segment)->topic == NULL) {
        mq_learn_resolved_queue(segment, mq_text(options, queue));
    }
}

mq_transfer_t mq_read_put_structures(mq_segment_t *segment, mq_span_t *at, mq_struct_t *od)
{
    mq_conversation_t *conversation = segment->conversation;
    mq_transfer_t put;
    mq_struct_t pmo;

    put.whole = mq_read_md(at, &put.md) && mq_read_pmo(at, &pmo, od);
    put.options = put.whole ? mq_int(&pmo, MQPMO_Options) : 0;
    segment->unanswered = put.options & MQPMO_ASYNC_RESPONSE;
    if (!segment->is_reply) {
        if (conversation && !segment->unanswered) {
            conversation->put_sighting = MQ_NO_ENTRY;
        }
    } else if (conversation && put.whole && !mq_has_failed(segment)) {
        learn_from_reply(segment, &pmo, MQPMO_ResolvedQName);
        if (segment->exchange->peer != MQ_NO_ENTRY) {
            mq_name_sighting(conversation->put_sighting, &put.md);
        }
    }
    return put;
}

void mq_read_put_data(mq_segment_t *segment, const mq_transfer_t *put, mq_span_t *at,
                      proto_item *item, int32_t length)
{
    mq_carry(segment, &put->md, mq_take_data(segment, at, item, length), put->options);
    if (segment->conversation && segment->event.message && !segment->unanswered) {
        segment->conversation->put_sighting = segment->event.message->origin.number;
    }
}

/* After options of a newer version, the length is the word that the rest of the call agrees with.
 */
static void find_length(mq_span_t *at, bool data_follows)
{
    int furthest = MIN(mq_left(*at) - MQ_WORD, MQ_MOST_GROWTH);
    int skipped = data_follows ? 0 : furthest;

    for (; skipped < furthest; skipped += MQ_WORD) {
        int64_t padding = (int64_t)mq_left(*at) - skipped - MQ_WORD - mq_word(*at, skipped);

        if (mq_is_next(mq_from(*at, skipped), MQMPH) || (padding >= 0 && padding < MQ_WORD)) {
            break;
        }
    }
    mq_regain_track(at, skipped);
}

static bool read_length(mq_span_t *at, mq_field_t field, bool data_follows, int32_t *length)
{
    if (at->pdu->adrift) {
        find_length(at, data_follows);
    }
    mq_read_mph(at);
    return mq_read_word(at, field, length);
}

static void read_put(mq_segment_t *segment, mq_struct_t *od)
{
    mq_span_t *at = &segment->at;
    mq_transfer_t put = mq_read_put_structures(segment, at, od);
    int32_t length;

    if (put.whole && read_length(at, MQCALL_DataLength, !segment->is_reply, &length) &&
        !segment->is_reply) {
        mq_read_put_data(segment, &put, at, mq_last_item(*at), length);
    }
}

void mq_read_put(mq_segment_t *segment)
{
    read_put(segment, NULL);
}

void mq_read_put1(mq_segment_t *segment)
{
    mq_struct_t od;

    if (mq_read_od(segment, &segment->at, &od, NULL)) {
        read_put(segment, &od);
    }
}

mq_transfer_t mq_read_get_structures(mq_segment_t *segment, mq_span_t *at)
{
    mq_transfer_t get = {0};
    mq_struct_t gmo;

    get.whole = mq_read_md(at, &get.md) && mq_read_versioned(at, MQGMO, &gmo);
    if (!get.whole || segment->conversation == NULL) {
        return get;
    }
    if (segment->is_reply) {
        learn_from_reply(segment, &gmo, MQGMO_ResolvedQName);
    } else {
        mq_mark_waiting(segment, mq_int(&gmo, MQGMO_Options), mq_int(&gmo, MQGMO_WaitInterval));
        segment->conversation->wanted_ccsid = mq_int(&get.md, MQMD_CodedCharSetId);
        segment->conversation->buffer_length = INT32_MAX;
    }
    return get;
}

/* Only the request's buffer length tells truncated data from its padding. */
static int32_t returned_length(const mq_segment_t *segment, mq_span_t at)
{
    bool paired = segment->conversation && segment->exchange->peer != MQ_NO_ENTRY;
    int32_t padding = mq_remember(segment, MQ_MEMO_BUFFER_LENGTH,
                                  paired ? mq_left(at) - segment->conversation->buffer_length : 0);

    return mq_left(at) - (padding > 0 && padding < MQ_WORD ? padding : 0);
}

void mq_read_got_data(mq_segment_t *segment, const mq_transfer_t *get, mq_span_t *at,
                      proto_item *item, int32_t length)
{
    int32_t reason = segment->event.reason;

    if (mq_has_failed(segment)) {
        return;
    }
    if (reason == MQRC_TRUNCATED_MSG_ACCEPTED || reason == MQRC_TRUNCATED_MSG_FAILED ||
        (reason != MQRC_NONE && length > mq_left(*at))) {
        int32_t returned = MIN(length, returned_length(segment, *at));

        mq_note_truncation(*at, item, returned, length);
        length = returned;
    }
    mq_carry(segment, &get->md, mq_take_data(segment, at, item, length), 0);
}

void mq_read_get(mq_segment_t *segment)
{
    mq_span_t *at = &segment->at;
    mq_transfer_t get = mq_read_get_structures(segment, at);
    mq_field_t field = segment->is_reply ? MQCALL_DataLength : MQCALL_BufferLength;
    int32_t length;

    if (!get.whole || !read_length(at, field, segment->is_reply, &length)) {
        return;
    }
    if (segment->is_reply) {
        mq_read_got_data(segment, &get, at, mq_last_item(*at), length);
    } else if (segment->conversation) {
        segment->conversation->buffer_length = MAX(length, 0);
    }
}
