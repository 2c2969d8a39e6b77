/* Pairs requests with their replies.
 *
 * The request id is no counter. A conversation makes one call at a time, so a reply belongs to the
 * latest request of its type.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_PAIRING_H
#define MQ_PAIRING_H

#include "channel/calls/segment.h"

void mq_await_reply(mq_segment_t *segment);

/* Also gives the reply the context of its request. */
void mq_pair_reply(mq_segment_t *segment);

/* The context of the request that a reply will be paired with once it is complete. */
void mq_anticipate_reply(mq_segment_t *segment);

/* A request for messages or a notification may ask for a notification with the same request id. */
void mq_pair_confirmation(mq_segment_t *segment);

/* Relates an asynchronous message to the request for it, on the tree of its header. */
void mq_pair_delivery(mq_segment_t *segment, mq_span_t header);

/* Marks a request as one that may wait for a message. */
void mq_mark_waiting(mq_segment_t *segment, int32_t get_options, int32_t wait_interval);

/* Sets the verb of an SPI call. With 0, a reply takes that of its request. */
void mq_set_spi_verb(mq_segment_t *segment, int32_t verb);

/* Adds the links and the time, and tells the event about them. */
void mq_add_pairing(mq_segment_t *segment, mq_span_t context_tree);

#endif
