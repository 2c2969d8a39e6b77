/* Hands what was learned to the user: the context fields, the Info column and the taps.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_EVENT_H
#define MQ_EVENT_H

#include "message/message.h"
#include "tree/label.h"

void mq_register_taps(void);
void mq_find_export_tap(void);

/* Whether a report listens. */
bool mq_is_tapped(void);

/* Adds the verb, the outcome and the names, and feeds the taps. */
void mq_publish(mq_span_t context_tree, const mq_event_t *event);

/* The chain, a dead-letter or PCF reason, and the body. */
void mq_say_message(mq_line_t *line, const mq_message_t *message);

#endif
