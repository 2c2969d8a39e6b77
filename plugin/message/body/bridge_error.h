/* What CICS and IMS answer when they fail.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_BRIDGE_ERROR_H
#define MQ_BRIDGE_ERROR_H

#include "message/message.h"

void mq_check_cics_outcome(mq_message_t *message);

/* Whether text is a message of IMS itself, which is noted as an error unless it reports success. */
bool mq_check_ims_text(mq_message_t *message, mq_span_t text);

#endif
