/* An activity trace reports the calls of an application, which become events like those of a
 * channel.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_TRACE_H
#define MQ_TRACE_H

#include "analysis/event.h"

/* As mq_publish, for an event that may carry a trace. The calls in that follow it. */
void mq_publish_carrier(mq_event_t *event, mq_span_t context_tree, mq_span_t root);

#endif
