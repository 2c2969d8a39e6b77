/* What follows the headers of the CICS and IMS bridges.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_BRIDGE_H
#define MQ_BRIDGE_H

#include "message/message.h"

/* Shows a body as a bridge's payload and returns its kind, or NULL if it is none. */
const char *mq_read_bridge_payload(mq_message_t *message, mq_span_t body);

#endif
