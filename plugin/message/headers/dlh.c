/* Says why and when a message was dead-lettered.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "message/headers/variable_parts.h"

#include "message/descriptor.h"
#include "tree/expert.h"
#include "tree/label.h"

void mq_note_dead_letter(mq_message_t *message, mq_struct_t *dlh)
{
    mq_pdu_t *pdu = dlh->span.pdu;
    int32_t reason = mq_int(dlh, MQDLH_Reason);
    const char *name = mq_named(pdu->pool, MQDLH_Reason, reason);

    if (message->dead_letter == NULL) {
        message->dead_letter = dlh;
    }
    mq_label(dlh->span, name);
    if (mq_has(dlh, MQDLH_DestQName)) {
        mq_remark(dlh, MQDLH_Reason, MQ_EXPERT_dead_letter, "Dead-lettered on its way to %s: %s",
                  mq_printable(pdu->pool, mq_text(dlh, MQDLH_DestQName)), name);
    } else {
        mq_remark(dlh, MQDLH_Reason, MQ_EXPERT_dead_letter, "Dead-lettered: %s", name);
    }
}

void mq_dlh_rest(mq_header_t *header)
{
    mq_note_dead_letter(header->message, header->fixed);
    mq_add_put_time(header->fixed, MQDLH_PutDate, MQDLH_PutTimestamp);

    /* The data may have been cut to fit the dead-letter queue, whatever the reason. */
    mq_mark_partial(header->fixed->span.pdu, MQ_CUT_BY_MQ);
}
