/* A program may send any data under a header's Format, and its bytes are then read as numbers.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_PROOF_H
#define MQ_PROOF_H

#include "tree/byte_map.h"

/* The rest of a message's data, from the first field that shows a header to be none. It is empty if
 * all are proved. */
mq_span_t mq_unproved_part(mq_span_t data, const mq_use_t *first, const mq_use_t *end);

#endif
