/* What the analysis knows of a network connection. The channel fills it in.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_LINK_H
#define MQ_LINK_H

#include "compat.h"

/* How many bytes have passed unread so far, in each direction of a connection. The counts wrap. */
typedef struct {
    uint32_t sides[2];
} mq_losses_t;

static inline bool mq_lost_any(mq_losses_t then, mq_losses_t now)
{
    return then.sides[0] != now.sides[0] || then.sides[1] != now.sides[1];
}

static inline bool mq_has_lost(mq_losses_t losses)
{
    return mq_lost_any((mq_losses_t){0}, losses);
}

/* A call can pass unseen only if its request and its reply are both lost. */
static inline bool mq_may_have_missed_call(mq_losses_t then, mq_losses_t now)
{
    return then.sides[0] != now.sides[0] && then.sides[1] != now.sides[1];
}

typedef struct {
    const char *product; /* the client's, as in MQJM09040500; NULL if not seen */
    bool is_tls;
    bool is_traced; /* it is known from an activity trace, whose times are not the capture's */

    /* Known when the first pass is over. */
    bool is_closed;
    uint64_t last_time; /* of any packet */
    mq_losses_t losses;
} mq_link_t;

#endif
