/* Finds the run that a segment belongs to, and the bytes that it adds. Runs are kept by
 * conversation and direction, and for asynchronous messages by handle.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "channel/stream/joining.h"

#include "channel/calls/call_data.h"
#include "channel/calls/handles.h"
#include "channel/calls/pairing.h"
#include "channel/calls/spi.h"

static unsigned part_flags(const mq_segment_t *segment)
{
    return (segment->flags & MQTCF_FIRST ? MQ_PART_FIRST : 0) |
           (segment->flags & MQTCF_LAST ? MQ_PART_LAST : 0);
}

static mq_pending_t *pending_of(const mq_segment_t *segment)
{
    return segment->conversation ? &segment->conversation->pending[segment->is_reply] : NULL;
}

/* Later segments of a call have no header that would give their context. */
static mq_run_t *run_of_call(mq_segment_t *segment)
{
    mq_pending_t *pending = pending_of(segment);

    if (pending == NULL) {
        return NULL;
    }
    if (segment->flags & MQTCF_FIRST) {
        segment->hobj = mq_word(segment->at, mq_place(MQAPI_Hobj).offset);
        mq_use_handle(segment);
        if (segment->is_reply && mq_anticipated_call(segment) != MQ_NONE) {
            segment->record->context = mq_call(mq_anticipated_call(segment))->context;
        }
        if (segment->type == MQTST_SPI) {
            segment->record->mqi =
                (uint8_t)mq_mqi_of_spi(mq_word(segment->at, mq_place(MQAPI).size));
        }
        pending->identity = segment->type;
        pending->context = segment->record->context;
        pending->mqi = segment->record->mqi;
    } else if (pending->identity != segment->type) {
        mq_abandon(&pending->run, segment->at.pdu->pinfo);
    } else if (pending->run.id != 0) {
        segment->record->context = pending->context;
        segment->record->mqi = (uint8_t)pending->mqi;
    }
    return &pending->run;
}

/* Each segment says how many of its bytes are data; the rest is padding. */
static mq_run_t *run_of_delivery(mq_segment_t *segment, mq_span_t *part)
{
    mq_struct_t prefix = mq_view(segment->at, MQASYNC, mq_place(MQASYNC_Reason).offset);
    int64_t length = mq_int(&prefix, MQASYNC_SegmentDataLength);

    segment->hobj = mq_int(&prefix, MQASYNC_Hobj);
    mq_use_handle(segment);
    if (segment->flags & MQTCF_FIRST) {
        length += mq_async_data_offset(segment->at);
    } else if (!mq_read_view(&segment->at, &prefix)) {
        *part = segment->at;
        return NULL;
    }
    *part = mq_take_stated(&segment->at, &prefix, MQASYNC_SegmentDataLength, length);
    return segment->conversation ? &mq_handle_of(segment)->run : NULL;
}

/* It is not known whether later segments repeat the MSH. One that does has the same number. */
static mq_run_t *run_of_transfer(mq_segment_t *segment)
{
    mq_pending_t *pending = pending_of(segment);
    int32_t sequence = mq_word(segment->at, mq_place(MQMSH_SequenceNumber).offset);
    mq_struct_t msh;

    if (segment->flags & MQTCF_FIRST && pending) {
        pending->identity = sequence;
    } else if (pending && pending->identity == sequence && mq_is_next(segment->at, MQMSH)) {
        mq_notes_to_fill(segment->record)->repeats_msh = true;
    }
    if (mq_notes(segment)->repeats_msh) {
        mq_read_all(&segment->at, MQMSH, &msh);
    }
    return pending ? &pending->run : NULL;
}

static mq_run_t *find_run(mq_segment_t *segment, mq_span_t *part)
{
    if (segment->type == MQTST_ASYNC_MESSAGE) {
        return run_of_delivery(segment, part);
    }
    mq_run_t *run =
        segment->type == MQTST_MESSAGE_DATA ? run_of_transfer(segment) : run_of_call(segment);

    *part = mq_take(&segment->at, mq_left(segment->at));
    return run;
}

/* What follows a segment that is unreadable, or whole, must not be joined to what came before. */
static void abandon_run(mq_segment_t *segment)
{
    mq_conversation_t *conversation = segment->conversation;

    if (conversation && segment->type == MQTST_ASYNC_MESSAGE) {
        segment->hobj = mq_word(segment->at, mq_place(MQASYNC_Hobj).offset);
        mq_abandon(&mq_handle_of(segment)->run, segment->at.pdu->pinfo);
    } else if (conversation) {
        mq_abandon(&pending_of(segment)->run, segment->at.pdu->pinfo);
    }
}

bool mq_gather(mq_segment_t *segment)
{
    unsigned flags = part_flags(segment);
    bool is_first = flags & MQ_PART_FIRST;
    mq_span_t part;

    if (!(segment->traits & MQ_MAY_BE_SPLIT)) {
        return true;
    }
    if (flags == (MQ_PART_FIRST | MQ_PART_LAST) || segment->unexpanded ||
        (is_first && mq_is_cut(segment->at))) {
        abandon_run(segment);
        segment->at.pdu->partial |= !(flags & MQ_PART_LAST);
        return is_first;
    }
    mq_run_t *run = find_run(segment, &part);
    mq_run_t no_run = {0};

    /* A segment that names no conversation or handle belongs to no run. */
    run = segment->connection && !run ? &no_run : run;
    segment->run_before = run ? run->id : 0;
    segment->joined = mq_join(&part, run, flags);
    segment->run_after = run ? run->id : 0;
    segment->is_part = !segment->joined;
    if (segment->joined) {
        mq_add_leftover(segment->at);
        segment->at = part;
    }
    return segment->joined;
}
