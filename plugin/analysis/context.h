/* Every distinct context of a capture, kept once and known by its number. Number 0 is empty.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_CONTEXT_H
#define MQ_CONTEXT_H

#include "message/message.h"

void mq_reset_contexts(void);

const mq_context_t *mq_context(uint32_t number);

/* The context that differs from another by those of the changes that are set and not empty. */
uint32_t mq_context_with(uint32_t number, mq_context_t changes);

#endif
