/* The way into message/: a carrier makes a message, says what its data is, and has it dissected.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_WALKER_H
#define MQ_WALKER_H

#include "message/message.h"

void mq_register_walker(void);

/* Registers a dissector as ibmmq.<struct>. */
dissector_handle_t mq_register_step(mq_field_t structure, dissector_cb_t dissect, const void *data);

/* Enters a dissector in the table ibmmq.format. */
void mq_add_format(const char *format, dissector_handle_t handle);

mq_message_t *mq_message_new(const mq_pdu_t *pdu, mq_origin_t origin);

/* Declares data that has no MQMD. What is blank or 0 here is inferred from the bytes. */
void mq_declare_bare(mq_message_t *message, mq_span_t data, const char *format, int32_t encoding,
                     int32_t ccsid);

/* Dissects the headers and the body, as the descriptor or mq_declare_bare declared them. */
void mq_dissect_message(mq_message_t *message, mq_span_t data);

/* For the dissectors of ibmmq.format: the message they were called for by the walker, or NULL. */
mq_message_t *mq_message_of(packet_info *pinfo, void *data);

/* For the same, when anybody else calls them: dissects a tvb as a message of that Format. */
int mq_dissect_alone(tvbuff_t *tvb, packet_info *pinfo, proto_tree *tree, const char *format);

#endif
