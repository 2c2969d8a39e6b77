/* The way into message/: a carrier makes a message, says what its data is, and has it dissected.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_WALKER_H
#define MQ_WALKER_H

#include "message/message.h"

void mq_register_walker(void);

/* Enters a Format of ours in the table ibmmq.format. The walker reads that structure itself; the
 * handle is for other dissectors that use the table. */
void mq_add_format(const char *format, mq_field_t structure, dissector_handle_t handle);

mq_message_t *mq_message_new(const mq_pdu_t *pdu, mq_origin_t origin);

/* Declares data that has no MQMD. What is blank or 0 here is inferred from the bytes. */
void mq_declare_bare(mq_message_t *message, mq_span_t data, const char *format, int32_t encoding,
                     int32_t ccsid);

/* The same for what the message's descriptor lacks. */
void mq_declare_if_absent(mq_message_t *message, mq_span_t data);

/* Dissects the headers and the body, as the descriptor or mq_declare_bare declared them. */
void mq_dissect_message(mq_message_t *message, mq_span_t data);

#endif
