/* MQCONN.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_CONNECT_H
#define MQ_CONNECT_H

#include "channel/calls/segment.h"

void mq_read_connect(mq_segment_t *segment);

#endif
