/* What MQPUT and MQGET share with their SPI forms.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_PUT_GET_H
#define MQ_PUT_GET_H

#include "channel/calls/segment.h"

typedef struct {
    mq_struct_t md;
    bool whole;
} mq_transfer_t;

/* Each reads an MQMD and the options after it. The MQOD is that of an MQPUT1, or NULL. */
mq_transfer_t mq_read_put_structures(mq_segment_t *segment, mq_span_t *at, mq_struct_t *od);
mq_transfer_t mq_read_get_structures(mq_segment_t *segment, mq_span_t *at);

/* Each reads the data of a put request or a get reply, whose length is in the item. */
void mq_read_put_data(mq_segment_t *segment, const mq_transfer_t *put, mq_span_t *at,
                      proto_item *item, int32_t length);
void mq_read_got_data(mq_segment_t *segment, const mq_transfer_t *get, mq_span_t *at,
                      proto_item *item, int32_t length);

void mq_read_put(mq_segment_t *segment);
void mq_read_put1(mq_segment_t *segment);
void mq_read_get(mq_segment_t *segment);

#endif
