/* Secrets in the text of MQSC commands, such as LDAPPWD('...').
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_MQSC_H
#define MQ_MQSC_H

#include "tree/span.h"

/* Whether text starts with a verb that can set a secret, or with a command server's message. */
bool mq_may_be_mqsc(mq_span_t text);

void mq_note_mqsc_secrets(mq_span_t span);

#endif
