/* The message of a put or get in an activity trace.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_TRACED_MESSAGE_H
#define MQ_TRACED_MESSAGE_H

#include "analysis/event.h"
#include "message/pcf/pcf_list.h"

/* The bytes for the descriptors of one trace, which share a tab in the bytes pane. */
typedef struct {
    int count;
    uint8_t *next;
    mq_span_t span;
} mq_descriptors_t;

/* Dissects as much of it as the call's parameters have, and enters it in the event. */
void mq_read_traced_message(mq_event_t *event, mq_span_t tree, mq_pcf_list_t parameters,
                            mq_descriptors_t *descriptors);

#endif
