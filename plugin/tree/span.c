/* Makes spans, and reads from them.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "tree/span.h"

#include "tree/registry.h"

mq_bytes_t mq_captured_bytes(tvbuff_t *tvb)
{
    int length = (int)tvb_captured_length(tvb);

    return (mq_bytes_t){length ? tvb_get_ptr(tvb, 0, length) : (const uint8_t *)"", length};
}

mq_span_t mq_begin(mq_pdu_t *pdu, tvbuff_t *tvb)
{
    mq_span_t span = {.pdu = pdu, .form = mq_form(MQ_CCSID_UTF8, false)};
    proto_tree *top = pdu->top;

    col_set_str(pdu->pinfo->cinfo, COL_PROTOCOL, "IBMMQ");
    if (top) {
        proto_item *item = proto_tree_add_item(top, mq_protocol, tvb, 0, -1, ENC_NA);

        span.tree = proto_item_add_subtree(item, mq_protocol_ett);
    }
    return mq_span_over(span, tvb);
}

mq_span_t mq_span_over(mq_span_t like, tvbuff_t *tvb)
{
    mq_source_t *source = wmem_new(like.pdu->pool, mq_source_t);
    mq_bytes_t bytes = mq_captured_bytes(tvb);

    *source = (mq_source_t){tvb, bytes.data, bytes.length, (int)tvb_reported_length(tvb)};
    like.source = source;
    like.offset = 0;
    like.end = source->reported;
    return like;
}

mq_span_t mq_span_derived(mq_span_t like, mq_bytes_t bytes, const char *tab)
{
    tvbuff_t *tvb =
        tvb_new_child_real_data(like.source->tvb, bytes.data, bytes.length, bytes.length);

    add_new_data_source(like.pdu->pinfo, tvb, tab);
    return mq_span_over(like, tvb);
}

tvbuff_t *mq_tvb(mq_span_t span)
{
    if (span.offset > span.source->captured) {
        return tvb_new_child_real_data(span.source->tvb, (const uint8_t *)"", 0, mq_left(span));
    }
    return tvb_new_subset_length(span.source->tvb, span.offset, mq_left(span));
}

mq_decoded_t mq_span_text(mq_span_t span)
{
    mq_bytes_t bytes = mq_bytes(span);

    return mq_decode_field(span.pdu->pool, bytes.data, bytes.length, span.form);
}

int mq_count_units(mq_span_t span)
{
    return mq_captured(span) / mq_unit_of(span.form);
}

int mq_low_byte_of(mq_span_t span)
{
    mq_bytes_t bytes = mq_bytes(span);
    int unit = mq_unit_of(span.form);

    return unit == 2 && mq_is_little_utf16(bytes.data, bytes.length, span.form) ? 0 : unit - 1;
}

char mq_character_at(mq_span_t span, int index)
{
    int unit = mq_unit_of(span.form);
    const uint8_t *bytes = mq_bytes(span).data + (size_t)index * unit;
    int low = mq_low_byte_of(span);
    char character = mq_as_ascii(bytes[low], span.form);

    for (int i = 0; i < unit; i++) {
        if (bytes[i] != 0 && (i != low || character == '\0')) {
            return '?';
        }
    }
    return character;
}
