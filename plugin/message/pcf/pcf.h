/* Programmable command format: an MQCFH and its parameters.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_PCF_H
#define MQ_PCF_H

#include "message/chain.h"

/* Reads the rest of a message as PCF. Returns its length, or 0 if there is no MQCFH. */
int mq_read_pcf(mq_message_t *message, mq_span_t at);

void mq_eph_rest(mq_header_t *header);

/* Shows PCF that is part of a call and no message, in whichever byte order it is valid. */
void mq_read_loose_pcf(mq_span_t *at);

/* Whether an MQCFH is the answer to a command that failed. */
bool mq_is_failed_command(const mq_struct_t *cfh);

#endif
