/* What each structure of a message does: join the chain, and declare what follows it.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_CHAIN_H
#define MQ_CHAIN_H

#include "message/message.h"

/* Adds a structure to the chain, and returns a copy that lasts as long as the message. */
mq_struct_t *mq_keep(mq_message_t *message, const mq_struct_t *structure);

/* Declares the next item. The fallback gives what encoding and ccsid leave open. */
void mq_declare(mq_message_t *message, const char *format, mq_form_t fallback, int32_t encoding,
                int32_t ccsid);

/* Declares the next item by a structure's Encoding and the two fields after it. */
void mq_announce(mq_message_t *message, mq_struct_t *announcer, mq_field_t encoding);

/* The same for a bridge header, after which only the Format changes. */
void mq_announce_format(mq_message_t *message, mq_struct_t *announcer, mq_field_t format);

/* For a dissector that the walker called: its tvb, in the declared form. */
mq_span_t mq_announced_span(const mq_message_t *message, tvbuff_t *tvb);

/* Reports a fault of a header that is not there, on the Format that announced it. */
void mq_fault_absent(mq_message_t *message, mq_span_t data, mq_field_t id, bool confirmed,
                     int32_t reason);

#endif
