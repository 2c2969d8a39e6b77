/* Puts the event of a queue manager into words.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_EVENTS_H
#define MQ_EVENTS_H

#include "message/message.h"

/* Sets message->event, and shows it. */
void mq_describe_event(mq_message_t *message, bool lacks_parameters);

#endif
