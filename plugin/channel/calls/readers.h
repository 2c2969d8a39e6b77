/* The functions that fields/segments.def names and that nothing else calls. Each reads one body.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_READERS_H
#define MQ_READERS_H

#include "channel/calls/segment.h"

void mq_read_attributes(mq_segment_t *segment);
void mq_read_connect(mq_segment_t *segment);
void mq_read_request_for_messages(mq_segment_t *segment);
void mq_read_async_message(mq_segment_t *segment);
void mq_read_notification(mq_segment_t *segment);
void mq_read_status(mq_segment_t *segment);
void mq_read_heartbeat(mq_segment_t *segment);
void mq_read_ping(mq_segment_t *segment);
void mq_read_reset(mq_segment_t *segment);
void mq_read_resync(mq_segment_t *segment);
void mq_read_socket_action(mq_segment_t *segment);
void mq_read_user_id(mq_segment_t *segment);
void mq_read_authentication(mq_segment_t *segment);
void mq_read_security_data(mq_segment_t *segment);

#endif
