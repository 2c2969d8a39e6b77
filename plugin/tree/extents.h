/* The pieces that a structure finds by offset, and the gaps between them.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_EXTENTS_H
#define MQ_EXTENTS_H

#include "tree/structure.h"

/* An MQSD has five strings; an MQOD three, and two arrays. */
#define MQ_MOST_EXTENTS 8

typedef struct {
    int count;
    struct {
        int offset;
        int end;
    } sorted[MQ_MOST_EXTENTS];
} mq_extents_t;

/* Whether the offset in a field lies after the fixed part and within a span. If not, a fault. */
bool mq_check_offset(mq_struct_t *owner, mq_field_t field, mq_span_t within, int32_t reason);

void mq_cover(mq_extents_t *extents, mq_span_t piece);

/* Shows the gaps as padding, and takes from the span all up to the end of the furthest piece. */
void mq_take_covered(const mq_extents_t *extents, mq_span_t *span);

#endif
