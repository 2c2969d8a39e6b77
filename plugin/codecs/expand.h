/* The techniques of channel compression, with a bound on what they may expand to.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_EXPAND_H
#define MQ_EXPAND_H

#include "tree/span.h"

#define MQ_RUN_ESCAPE 0xAB

typedef struct {
    wmem_allocator_t *pool;
    uint8_t *data;
    int length;
    int room;
    int most;
    bool overflowed;
} mq_buffer_t;

/* Each appends to the buffer, and returns false if the input is bad or the result too long. */
bool mq_append(mq_buffer_t *buffer, mq_bytes_t bytes);
bool mq_expand_runs(mq_buffer_t *buffer, mq_bytes_t bytes);
bool mq_expand_lz4(mq_buffer_t *buffer, mq_bytes_t bytes);
bool mq_inflate(mq_buffer_t *buffer, mq_bytes_t bytes);

#endif
