/* The message descriptor, MQMD.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_DESCRIPTOR_H
#define MQ_DESCRIPTOR_H

#include "message/message.h"

/* Reads an MQMD, which need not describe a message: get requests and put replies have one too. */
bool mq_read_md(mq_span_t *at, mq_struct_t *md);

/* The same for a big-endian MQMD that lacks some fields: a bit for each, from StrucId on. */
bool mq_read_gapped_md(mq_span_t *data, mq_struct_t *md, uint32_t absent);

/* Shows what lies inside the fields of an MQMD that has been shown. */
void mq_annotate_md(const mq_struct_t *md);

/* Makes an MQMD the descriptor of a message, and checks its values. */
void mq_describe(mq_message_t *message, const mq_struct_t *md);

/* The time that a PutDate field and the PutTime after it give, in nanoseconds; 0 if none. */
uint64_t mq_put_time_of(const mq_struct_t *structure, mq_field_t date);
void mq_add_put_time(const mq_struct_t *structure, mq_field_t date, mq_field_t timestamp);

/* Takes the message's place in its group from a GroupId field and the four after it. */
void mq_place_in_group(mq_message_t *message, mq_struct_t *owner, mq_field_t group_id);

/* Checks the rules that need the length of the application's data. */
void mq_check_segment(const mq_message_t *message, mq_span_t data);

int32_t mq_message_type(const mq_message_t *message);

#endif
