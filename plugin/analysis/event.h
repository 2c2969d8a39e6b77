/* Hands what was learned to the user: the context fields, the Info column and the taps.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_EVENT_H
#define MQ_EVENT_H

#include "analysis/context.h"
#include "message/message.h"
#include "tree/label.h"

#define MQ_TAP "ibmmq"

/* One segment, or one message of a file. */
typedef struct {
    const mq_pdu_t *pdu;
    const mq_context_t *context;
    const char *verb;
    const mq_message_t *message;
    bool has_outcome;
    int32_t compcode;
    int32_t reason;
    bool answers; /* a request, made at request_time */
    bool waited;  /* that request was a get that may wait for a message */
    nstime_t request_time;
} mq_event_t;

void mq_register_taps(void);
void mq_find_export_tap(void);

/* Whether a report listens. */
bool mq_is_tapped(void);

/* Adds the verb, the outcome and the names, and feeds the taps. */
void mq_publish(mq_span_t context_tree, const mq_event_t *event);

#endif
