/* Messages that come by no channel: from a file, or from another dissector.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_STANDALONE_H
#define MQ_STANDALONE_H

#include "analysis/event.h"

/* Makes the event's message, and on the first pass the record that stands for its call. The names
 * are copied. */
mq_message_t *mq_new_standalone_message(mq_event_t *event, mq_pdu_t *pdu, mq_context_t names);

#endif
