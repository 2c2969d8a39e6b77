/* Logical messages: those that an application or a queue manager has split into segments.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_SEGMENTATION_H
#define MQ_SEGMENTATION_H

#include "message/message.h"

/* Whether a message is one of several segments. */
bool mq_is_segment(const mq_message_t *message);

/* Adds a segment's data to its logical message. If that is now complete, returns true, with all of
 * it in *data and declared as its first segment declared it. */
bool mq_join_segment(mq_message_t *message, mq_span_t *data);

/* On the first pass, takes back the segment of a put that was refused. */
void mq_withdraw_segment(mq_capture_t *capture, uint32_t number);

#endif
