/* Programmable command format: an MQCFH and its parameters.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_PCF_H
#define MQ_PCF_H

#include "message/message.h"

void mq_register_pcf(void);

/* Shows PCF that is part of a call and no message, in whichever byte order it is valid. */
void mq_read_loose_pcf(mq_span_t *at);

#endif
