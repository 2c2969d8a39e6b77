/* The calls of a transaction manager.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_XA_H
#define MQ_XA_H

#include "channel/calls/segment.h"

/* Returns whether a body follows. */
bool mq_read_xa_header(mq_segment_t *segment);

void mq_read_xa_branch(mq_segment_t *segment);
void mq_read_xa_info(mq_segment_t *segment);
void mq_read_xa_recovery(mq_segment_t *segment);
void mq_read_xa_completion(mq_segment_t *segment);

#endif
