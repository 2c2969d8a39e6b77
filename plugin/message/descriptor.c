/* Reads an MQMD and checks its values. Few of the conditions are confirmed, so most of them earn
 * a warning that names the likely reason code.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "message/descriptor.h"

#include "capture/clock.h"
#include "message/chain.h"
#include "message/identifiers.h"
#include "tree/expert.h"
#include "tree/reader.h"

#define TENTHS_PER_SECOND 10
#define REPORTS_THAT_NEED_A_QUEUE                                                                  \
    (MQRO_COA_MASK | MQRO_COD_MASK | MQRO_EXPIRATION_MASK | MQRO_EXCEPTION_MASK | MQRO_PAN |       \
     MQRO_NAN)
#define KNOWN_MESSAGE_FLAGS                                                                        \
    (MQMF_SEGMENTATION_ALLOWED | MQMF_SEGMENT | MQMF_LAST_SEGMENT | MQMF_MSG_IN_GROUP |            \
     MQMF_LAST_MSG_IN_GROUP)

/* The five fields of a placement, counted from GroupId. */
enum { SEQUENCE = 1, OFFSET, FLAGS, ORIGINAL_LENGTH };

static bool read_put_time(const mq_struct_t *structure, mq_field_t date, mq_span_t *span,
                          nstime_t *time)
{
    if (!mq_has(structure, date + 1) || mq_is_blank(structure, date)) {
        return false;
    }
    *span = mq_field_span(structure, date);
    span->end = mq_field_span(structure, date + 1).end;
    return mq_parse_time(mq_span_text(*span).text, time);
}

uint64_t mq_put_time_of(const mq_struct_t *structure, mq_field_t date)
{
    mq_span_t span;
    nstime_t time;

    return read_put_time(structure, date, &span, &time) && time.secs > 0 && time.secs <= UINT32_MAX
               ? mq_nanoseconds(time)
               : 0;
}

void mq_add_put_time(const mq_struct_t *structure, mq_field_t date, mq_field_t timestamp)
{
    mq_span_t span;
    nstime_t time;

    if (mq_wants(structure->span, timestamp) && read_put_time(structure, date, &span, &time)) {
        proto_item_set_generated(mq_add_time(span, timestamp, time));
    }
}

static mq_span_t inside(const mq_struct_t *md, mq_field_t field)
{
    mq_span_t span = mq_field_span(md, field);

    return mq_under(span, md->span.pdu->visible ? mq_item_of(md, field) : NULL, field);
}

/* No generated identifier or token starts with a zero. */
static bool is_set(const mq_struct_t *md, mq_field_t field)
{
    return mq_has(md, field) && *mq_raw(md, field) != 0;
}

void mq_annotate_md(const mq_struct_t *md)
{
    if (md->span.tree == NULL) {
        return;
    }
    if (mq_wants(md->span, MQMD_Lifetime) && mq_int(md, MQMD_Expiry) > 0) {
        proto_item_set_generated(
            mq_add_time(inside(md, MQMD_Expiry), MQMD_Lifetime,
                        mq_time_from(mq_int(md, MQMD_Expiry), TENTHS_PER_SECOND)));
    }
    if (mq_wants_any_of(md->span, MQMSGID) && is_set(md, MQMD_MsgId)) {
        mq_explain_message_id(inside(md, MQMD_MsgId));
    }
    if (mq_wants_any_of(md->span, MQACCOUNTING) && is_set(md, MQMD_AccountingToken)) {
        mq_explain_accounting_token(inside(md, MQMD_AccountingToken));
    }
    mq_add_put_time(md, MQMD_PutDate, MQMD_PutTimestamp);
}

bool mq_read_md(mq_span_t *at, mq_struct_t *md)
{
    bool whole = mq_read_versioned(at, MQMD, md);

    if (md->present > 0) {
        mq_annotate_md(md);
    }
    return whole;
}

/* A field that is left out has no place, and so is absent like one that was not captured. */
bool mq_read_gapped_md(mq_span_t *data, mq_struct_t *md, uint32_t absent)
{
    size_t count = mq_end_of(MQMD) - MQMD;
    mq_place_t *places =
        wmem_memdup(data->pdu->pool, mq_places(MQMD, MQ_POINTERS_32), count * sizeof *places);

    for (mq_field_t field = MQMD_StrucId; field <= MQMD_OriginalLength; field++) {
        places[field - MQMD].size =
            absent >> (field - MQMD_StrucId) & 1 ? 0 : places[field - MQMD].size;
    }
    data->form.little_endian = false;
    *md = mq_view_placed(*data, MQMD, places,
                         mq_version_length(MQMD, mq_word(*data, MQ_STRUCID_SIZE), MQ_POINTERS_32));
    return mq_read_view(data, md);
}

G_ALWAYS_INLINE static inline void check_range(mq_struct_t *owner, mq_field_t field, int32_t least,
                                               int32_t most, int32_t reason)
{
    int32_t value = mq_int(owner, field);

    if (value < least || value > most) {
        mq_fault(owner, field, MQ_EXPERT_suspect, reason, "%s is %d, not %d to %d",
                 mq_rows[field].name, value, least, most);
    }
}

static void check_bits(mq_struct_t *owner, mq_field_t field, uint32_t refused, int32_t reason)
{
    uint32_t bits = (uint32_t)mq_int(owner, field) & refused;

    if (bits) {
        mq_fault(owner, field, MQ_EXPERT_suspect, reason, "%s has the unknown bits 0x%x",
                 mq_rows[field].name, bits);
    }
}

static void check_values(mq_struct_t *md)
{
    int32_t expiry = mq_int(md, MQMD_Expiry);
    int32_t backouts = mq_int(md, MQMD_BackoutCount);
    bool wants_answer = mq_int(md, MQMD_MsgType) == MQMT_REQUEST ||
                        mq_int(md, MQMD_Report) & REPORTS_THAT_NEED_A_QUEUE;

    if (expiry <= 0 && expiry != MQEI_UNLIMITED) {
        mq_fault(md, MQMD_Expiry, MQ_EXPERT_value, MQRC_EXPIRY_ERROR,
                 "Expiry is %d, not above 0 or MQEI_UNLIMITED (-1)", expiry);
    }
    check_range(md, MQMD_MsgType, 1, MQ_LARGEST_NUMBER, MQRC_MSG_TYPE_ERROR);
    check_range(md, MQMD_Feedback, 0, MQ_LARGEST_NUMBER, MQRC_FEEDBACK_ERROR);
    check_range(md, MQMD_Persistence, 0, MQPER_PERSISTENCE_AS_Q_DEF, MQRC_PERSISTENCE_ERROR);
    check_range(md, MQMD_Priority, -1, INT32_MAX, MQRC_PRIORITY_ERROR);
    check_bits(md, MQMD_Report, MQRO_REJECT_UNSUP_MASK, MQRC_REPORT_OPTIONS_ERROR);
    if (wants_answer && mq_is_blank(md, MQMD_ReplyToQ)) {
        mq_fault(md, MQMD_ReplyToQ, MQ_EXPERT_suspect, MQRC_MISSING_REPLY_TO_Q,
                 "ReplyToQ is blank, though the message asks for a reply or a report");
    }
    if (backouts > 0) {
        mq_remark(md, MQMD_BackoutCount, MQ_EXPERT_backed_out,
                  "BackoutCount is %d: the message was got and rolled back before", backouts);
    }
}

static bool is_default(const mq_placement_t *placement)
{
    return placement->flags == 0 && placement->sequence == 1 && placement->offset == 0 &&
           placement->original_length == MQOL_UNDEFINED && mq_is_no_id(placement->group_id);
}

void mq_place_in_group(mq_message_t *message, mq_struct_t *owner, mq_field_t group_id)
{
    mq_placement_t placement = {
        .owner = owner,
        .first_field = group_id,
        .group_id = mq_raw(owner, group_id),
        .sequence = mq_int(owner, group_id + SEQUENCE),
        .offset = mq_int(owner, group_id + OFFSET),
        .flags = (uint32_t)mq_int(owner, group_id + FLAGS),
        .original_length = mq_int(owner, group_id + ORIGINAL_LENGTH),
    };

    if (is_default(&placement)) {
        return;
    }
    message->placement = placement;
    check_bits(owner, group_id + FLAGS, MQMF_REJECT_UNSUP_MASK & ~KNOWN_MESSAGE_FLAGS,
               MQRC_MSG_FLAGS_ERROR);
    if (!message->origin.logical_order) {
        check_range(owner, group_id + SEQUENCE, 1, MQ_LARGEST_NUMBER, MQRC_MSG_SEQ_NUMBER_ERROR);
        check_range(owner, group_id + OFFSET, 0, MQ_LARGEST_NUMBER, MQRC_OFFSET_ERROR);
    }
}

void mq_describe(mq_message_t *message, const mq_struct_t *md)
{
    mq_struct_t *kept = mq_keep(message, md);

    message->descriptor = kept;
    message->placement = (mq_placement_t){0};
    check_values(kept);
    if (mq_has(kept, MQMD_GroupId) && mq_has(kept, MQMD_OriginalLength)) {
        mq_place_in_group(message, kept, MQMD_GroupId);
    }
    mq_announce(message, kept, MQMD_Encoding);

    /* A report holds none, a little or all of the message it is about. */
    if (mq_message_type(message) == MQMT_REPORT) {
        mq_mark_partial(md->span.pdu, MQ_CUT_BY_MQ);
    }
}

int32_t mq_message_type(const mq_message_t *message)
{
    return message->descriptor ? mq_int(message->descriptor, MQMD_MsgType) : MQMT_DATAGRAM;
}

void mq_check_segment(const mq_message_t *message, mq_span_t data)
{
    const mq_placement_t *placement = &message->placement;
    bool last = placement->flags & MQMF_LAST_SEGMENT;
    int least = MAX(mq_left(data), last ? 0 : 1);

    if (!(placement->flags & (MQMF_SEGMENT | MQMF_LAST_SEGMENT))) {
        return;
    }
    if (mq_message_type(message) == MQMT_REPORT && placement->original_length < least) {
        mq_fault(placement->owner, placement->first_field + ORIGINAL_LENGTH, MQ_EXPERT_value,
                 MQRC_ORIGINAL_LENGTH_ERROR,
                 "OriginalLength is %d, but in this report on a segment must be at least %d",
                 placement->original_length, least);
    } else if (mq_left(data) < least && !data.pdu->partial) {
        mq_fault(placement->owner, placement->first_field + FLAGS, MQ_EXPERT_length,
                 MQRC_SEGMENT_LENGTH_ZERO, "The segment has no data, but is not the last one");
    }
}
