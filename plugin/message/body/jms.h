/* The bodies of JMS map and stream messages.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_JMS_H
#define MQ_JMS_H

#include "message/message.h"

void mq_read_jms_items(mq_span_t body, mq_jms_body_t kind);

#endif
