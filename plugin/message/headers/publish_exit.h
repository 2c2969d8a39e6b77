/* Structures that no Format announces, known by their eye-catchers: the parameter blocks of a
 * publish exit, and MQTMC2.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_PUBLISH_EXIT_H
#define MQ_PUBLISH_EXIT_H

#include "message/message.h"

/* Reads those that the data starts with. */
void mq_read_blocks(mq_message_t *message, mq_span_t *data);

#endif
