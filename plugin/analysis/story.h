/* Adds to the tree what a call is part of: its unit of work and its flow.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_STORY_H
#define MQ_STORY_H

#include "analysis/event.h"

void mq_register_story(void);
void mq_add_story(mq_span_t tree, const mq_event_t *event);

#endif
