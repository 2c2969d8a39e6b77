/* Reads a body, a COMMAREA or an IMS segment with the copybook that the user gave it.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_RECORDS_H
#define MQ_RECORDS_H

#include "message/message.h"

/* The record lies in one of the places, which are given with the likeliest first. The program, or
 * transaction, may be NULL. */
void mq_dissect_record(mq_message_t *message, const char *program, const mq_span_t *places,
                       int count);

/* Warns if a body that is declared as text has numbers that are none. */
void mq_check_for_binary_numbers(const mq_message_t *message);

#endif
