/* Keeps a few byte ranges in order.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "layout/extents.h"

#include "layout/item.h"

void mq_cover(mq_extents_t *extents, mq_span_t piece)
{
    int i = extents->count;

    if (mq_left(piece) == 0 || i == MQ_MOST_EXTENTS) {
        return;
    }
    for (; i > 0 && extents->sorted[i - 1].offset > piece.offset; i--) {
        extents->sorted[i] = extents->sorted[i - 1];
    }
    extents->sorted[i].offset = piece.offset;
    extents->sorted[i].end = piece.end;
    extents->count++;
}

void mq_take_covered(const mq_extents_t *extents, mq_span_t *span)
{
    for (int i = 0; i < extents->count; i++) {
        mq_add_if_any(mq_take(span, extents->sorted[i].offset - span->offset), MQ_padding);
        mq_take(span, extents->sorted[i].end - span->offset);
    }
}
