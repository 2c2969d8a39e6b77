/* The headers that a queue manager adds on the way: MQXQH, MQDLH and MQMDE.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "message/descriptor.h"
#include "message/headers/header.h"
#include "tree/expert.h"
#include "tree/label.h"
#include "tree/show.h"

void mq_xqh_rest(mq_header_t *header)
{
    mq_span_t *rest = &header->rest;

    /* Whatever its Version says, the embedded descriptor has the length of version 1. */
    mq_struct_t md = mq_view(*rest, MQMD, mq_version_length(MQMD, 1, MQ_POINTERS_32));

    header->message->transmission = header->fixed;
    mq_label(header->fixed->span, mq_text(header->fixed, MQXQH_RemoteQName));
    if (md.present > 0) {
        mq_show(&md);
        mq_annotate_md(&md);
    }
    if (mq_check_overrun(*rest, md.length)) {
        mq_fault(header->fixed, MQXQH, MQ_EXPERT_length, header->reason,
                 "The embedded MQMD needs %d bytes, but only %d are left", md.length,
                 mq_left(*rest));
    }
    if (mq_is_whole(&md)) {
        mq_describe(header->message, &md);
    } else {
        header->message->ended = true;
    }
    mq_take(rest, mq_is_whole(&md) ? md.length : mq_left(*rest));
}

static bool means_too_long(int32_t reason)
{
    return reason == MQRC_MSG_TOO_BIG_FOR_Q || reason == MQRC_MSG_TOO_BIG_FOR_Q_MGR ||
           reason == MQRC_MSG_TOO_BIG_FOR_CHANNEL;
}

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

    /* The data may have been cut to fit the dead-letter queue. */
    pdu->partial |= means_too_long(reason);
}

void mq_mde_rest(mq_header_t *header)
{
    /* A descriptor that has a place of its own leaves the MQMDE as mere data. */
    if (header->message->placement.owner == NULL) {
        mq_place_in_group(header->message, header->fixed, MQMDE_GroupId);
    }
}
