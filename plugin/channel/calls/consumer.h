/* The segments that replace MQGET on a shared connection.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_CONSUMER_H
#define MQ_CONSUMER_H

#include "channel/calls/segment.h"

void mq_read_request_for_messages(mq_segment_t *segment);
void mq_read_async_message(mq_segment_t *segment);
void mq_read_notification(mq_segment_t *segment);

#endif
