/* An activity trace reports the calls of an application, which become events like those of a
 * channel.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_TRACE_H
#define MQ_TRACE_H

#include "analysis/event.h"

void mq_register_activity(void);

void mq_publish_traced_calls(const mq_event_t *carrier, mq_span_t root);

/* To be called once the event that carries a message has been published. */
static inline void mq_follow_activity(const mq_event_t *carrier, mq_span_t root)
{
    if (carrier->message && carrier->message->pcf) {
        mq_publish_traced_calls(carrier, root);
    }
}

#endif
