/* Dissects what the framing has found.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_DISSECT_H
#define MQ_DISSECT_H

#include "channel/calls/state.h"

void mq_register_segments(void);

void mq_dissect_segment(tvbuff_t *tvb, packet_info *pinfo, proto_tree *tree,
                        mq_connection_t *connection);

/* For bytes between segments: the rest of one whose start was missed, or a wrong header. */
void mq_dissect_stray_bytes(tvbuff_t *tvb, packet_info *pinfo, proto_tree *tree,
                            mq_connection_t *connection);

#endif
