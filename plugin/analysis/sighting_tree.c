/* Adds what tracking has found out to the tree of a message.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "analysis/sighting_tree.h"

#include "analysis/tracking.h"
#include "tree/clock.h"

/* The frame of a sighting, unless that came to nothing. */
static uint32_t frame_if_effective(uint32_t number)
{
    return mq_took_effect(mq_sighting(number)) ? mq_frame_of(mq_sighting(number)) : 0;
}

static void add_links(mq_span_t tree, uint32_t number)
{
    const mq_sighting_t *seen = mq_sighting(number);
    const mq_sighting_t *original = mq_sighting(mq_ties(seen)->original);

    /* An id that came with a later frame must not show in one pass what it would not in another. */
    if (!seen->named_by_reply && seen->previous != mq_ties(seen)->original) {
        mq_add_link(tree, MQ_seen_in, frame_if_effective(seen->previous));
    }
    if (seen->is_report) {
        mq_add_link(tree, MQ_report_on, mq_frame_of(original));
    } else if (mq_ties(seen)->original != MQ_NONE) {
        mq_add_link(tree, MQ_reply_to, mq_frame_of(original));
        mq_add_time(tree, MQ_roundtrip, mq_time_between(mq_time_of(original), mq_time_of(seen)));
    }
    mq_add_link(tree, MQ_reply_in, frame_if_effective(mq_reply_to(number)));
    mq_add_link(tree, MQ_report_in, frame_if_effective(mq_ties(seen)->report));
}

static void add_id(mq_span_t tree, mq_field_t field, const uint8_t *id, bool known)
{
    if (known && mq_wants(tree, field)) {
        mq_put_bytes(tree, mq_info(field), (mq_bytes_t){id, MQ_ID_SIZE});
    }
}

/* Programs often write a name or a number into it, in the character set of their message. */
static void add_correl_text(mq_span_t tree, const mq_message_t *message, const uint8_t *id)
{
    int length = MQ_ID_SIZE;
    char text[MQ_ID_SIZE + 1] = "";

    while (length > 0 && id[length - 1] == 0) {
        length--;
    }
    for (int i = 0; i < length; i++) {
        text[i] = mq_as_ascii(id[i], mq_form_in_family(message->next.form, id[0] >= 0x80));
        if (!g_ascii_isprint(text[i])) {
            return;
        }
    }
    if (*g_strchomp(text)) {
        mq_add_string(tree, MQMESSAGE_CorrelText, text);
    }
}

void mq_add_sighting(mq_span_t tree, const mq_event_t *event)
{
    const mq_call_t *call = mq_call(event->call);
    const mq_sighting_t *seen = mq_sighting(call->sighting);

    add_id(tree, MQMESSAGE_MsgId, seen->msg_id, seen->has_msg_id);
    add_id(tree, MQMESSAGE_CorrelId, mq_ties(seen)->correl_id, seen->has_correl_id);
    if (seen->has_correl_id && mq_wants(tree, MQMESSAGE_CorrelText)) {
        add_correl_text(tree, event->message, mq_ties(seen)->correl_id);
    }
    if (call->outcome.kind == MQ_BY_REASON) {
        mq_add_number(tree, MQMESSAGE_Reason, call->outcome.code);
    }
    if (mq_took_effect(seen) && mq_wants_any_of(tree, MQ)) {
        add_links(tree, call->sighting);
    }
}
