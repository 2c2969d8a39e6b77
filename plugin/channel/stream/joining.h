/* Calls and messages that take more than one segment.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_JOINING_H
#define MQ_JOINING_H

#include "channel/calls/segment.h"

/* Returns true if segment->at is a body to read: the segment's own, or all that it completes. */
bool mq_gather(mq_segment_t *segment);

#endif
