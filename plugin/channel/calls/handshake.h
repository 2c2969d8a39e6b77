/* The segments that start a connection.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_HANDSHAKE_H
#define MQ_HANDSHAKE_H

#include "channel/calls/segment.h"

void mq_read_initial_data(mq_segment_t *segment);
void mq_read_user_id(mq_segment_t *segment);
void mq_read_authentication(mq_segment_t *segment);
void mq_read_security_data(mq_segment_t *segment);
void mq_read_connect(mq_segment_t *segment);

/* Ends the MQCONN of a client whose channel is refused before that call is sent. */
void mq_refuse_channel(mq_segment_t *segment);

#endif
