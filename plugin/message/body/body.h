/* The bytes after the last header.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_BODY_H
#define MQ_BODY_H

#include "message/message.h"

void mq_dissect_body(mq_message_t *message, mq_span_t data);

/* Shows a part of a body, which cannot be decoded alone. */
void mq_show_segment_body(mq_message_t *message, mq_span_t data);

#endif
