/* Follows TCP's sequence numbers: drops what is repeated, and tells the cutter of gaps.
 *
 * With the preference repair_tcp, a packet that comes too early is held until those before it have
 * come or are given up. The first pass then dissects it late, and later passes in its own frame.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_ORDERING_H
#define MQ_ORDERING_H

#include "channel/stream/stream.h"

typedef struct {
    uint32_t sequence;
    uint32_t acknowledgement;
    bool acknowledges;
} mq_tcp_numbers_t;

void mq_register_ordering(void);

/* Whether TCP's numbers count from the start of the stream. */
bool mq_numbers_are_relative(void);

/* The stream of a connection, made if it is new. */
mq_stream_t *mq_stream_of(mq_connection_t *connection);

void mq_order(mq_packet_t *packet, mq_tcp_numbers_t numbers);

#endif
