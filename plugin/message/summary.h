/* A message in a few words.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_SUMMARY_H
#define MQ_SUMMARY_H

#include "message/message.h"
#include "tree/label.h"

/* The chain, a dead-letter or PCF reason, and the body. */
void mq_say_message(mq_line_t *line, const mq_message_t *message);

#endif
