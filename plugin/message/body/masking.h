/* Passwords in a body.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_MASKING_H
#define MQ_MASKING_H

#include "tree/span.h"

/* The data itself, or a copy with asterisks for its secrets. */
mq_span_t mq_masked_body(mq_span_t data);

#endif
