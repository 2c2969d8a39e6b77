/* The safe copy of one segment, on its way back to the form that it had on the wire.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_SEGMENT_COPY_H
#define MQ_SEGMENT_COPY_H

#include "tree/byte_map.h"

typedef struct {
    uint8_t *wire;
    int wire_length;
    uint8_t *plain; /* NULL unless the segment was compressed */
    int plain_length;
    mq_packing_t packing;
} mq_segment_copy_t;

/* Compresses the plain bytes into the others. False if some do not fit; those stay zeros. */
bool mq_repack(const mq_segment_copy_t *copy);

#endif
