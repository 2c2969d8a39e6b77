/* What the headers of fields/formats.def have in common.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_HEADER_H
#define MQ_HEADER_H

#include "message/message.h"

void mq_prepare_headers(void);

/* Whether data starts with a header that can be read without the rest of its message. */
bool mq_starts_with_header(mq_span_t data);

/* Reads the header that was announced, or the one that is there instead. MQHDR stands for any
 * unknown Format that starts with MQH. Returns its length, or 0 if there is no header. */
int mq_read_header(mq_message_t *message, mq_span_t data, mq_field_t announced);

#endif
