/* Says why and when a message was dead-lettered.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "message/headers/variable_parts.h"

#include "message/descriptor.h"
#include "tree/expert.h"
#include "tree/label.h"

void mq_dlh_rest(mq_header_t *header)
{
    mq_struct_t *dlh = header->fixed;
    mq_pdu_t *pdu = dlh->span.pdu;
    int32_t reason = mq_int(dlh, MQDLH_Reason);
    const char *name = mq_named(pdu->pool, MQDLH_Reason, reason);

    if (header->message->dead_letter == NULL) {
        header->message->dead_letter = dlh;
    }
    mq_label(dlh->span, name);
    mq_add_put_time(dlh, MQDLH_PutDate, MQDLH_PutTimestamp);
    mq_remark(dlh, MQDLH_Reason, MQ_EXPERT_dead_letter, "Dead-lettered on its way to %s: %s",
              mq_printable(pdu->pool, mq_text(dlh, MQDLH_DestQName)), name);

    /* The data may have been cut to fit the dead-letter queue, whatever the reason. */
    mq_mark_partial(pdu, MQ_CUT_BY_MQ);
}
