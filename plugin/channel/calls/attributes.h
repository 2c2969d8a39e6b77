/* MQINQ and MQSET.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_ATTRIBUTES_H
#define MQ_ATTRIBUTES_H

#include "channel/calls/segment.h"

void mq_read_attributes(mq_segment_t *segment);

#endif
