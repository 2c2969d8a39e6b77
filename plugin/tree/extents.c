/* Keeps a few byte ranges in order.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "tree/extents.h"

#include "tree/expert.h"

bool mq_check_offset(mq_struct_t *owner, mq_field_t field, mq_span_t within, int32_t reason)
{
    int32_t offset = mq_int(owner, field);

    if (offset < owner->length || mq_check_overrun(within, offset)) {
        mq_fault(owner, field, MQ_EXPERT_length, reason, "%s is %d, not %d to %d",
                 mq_rows[field].name, offset, owner->length, mq_left(within));
        return false;
    }
    return true;
}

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
