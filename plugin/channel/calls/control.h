/* The segments that steer a channel.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_CONTROL_H
#define MQ_CONTROL_H

#include "channel/calls/segment.h"

void mq_read_status(mq_segment_t *segment);
void mq_read_heartbeat(mq_segment_t *segment);
void mq_read_ping(mq_segment_t *segment);
void mq_read_reset(mq_segment_t *segment);
void mq_read_resync(mq_segment_t *segment);
void mq_read_socket_action(mq_segment_t *segment);

#endif
