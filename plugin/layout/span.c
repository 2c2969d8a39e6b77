/* Makes spans, and reads from them.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "layout/span.h"

#include "layout/identify.h"
#include "layout/places.h"
#include "layout/registry.h"

mq_span_t mq_begin(tvbuff_t *tvb, packet_info *pinfo, proto_tree *top)
{
    mq_span_t span = {.pdu = mq_pdu_new(pinfo, top), .form = mq_form(MQ_CCSID_UTF8, false)};

    col_set_str(pinfo->cinfo, COL_PROTOCOL, "IBMMQ");
    if (top) {
        proto_item *item = proto_tree_add_item(top, mq_protocol, tvb, 0, -1, ENC_NA);

        span.tree = proto_item_add_subtree(item, mq_protocol_ett);
    }
    return mq_span_over(span, tvb);
}

mq_span_t mq_span_over(mq_span_t like, tvbuff_t *tvb)
{
    like.tvb = tvb;
    like.offset = 0;
    like.end = (int)tvb_reported_length(tvb);
    return like;
}

mq_span_t mq_span_derived(mq_span_t like, mq_bytes_t bytes, const char *tab)
{
    tvbuff_t *tvb = tvb_new_child_real_data(like.tvb, bytes.data, bytes.length, bytes.length);

    add_new_data_source(like.pdu->pinfo, tvb, tab);
    return mq_span_over(like, tvb);
}

tvbuff_t *mq_tvb(mq_span_t span)
{
    if (span.offset > (int)tvb_captured_length(span.tvb)) {
        return tvb_new_child_real_data(span.tvb, (const uint8_t *)"", 0, mq_left(span));
    }
    return tvb_new_subset_length(span.tvb, span.offset, mq_left(span));
}

int32_t mq_word(mq_span_t span, int offset)
{
    mq_bytes_t word = mq_bytes(mq_slice(span, offset, MQ_WORD));

    return word.length == MQ_WORD ? mq_load_int32(word.data, span.form.little_endian) : 0;
}

mq_decoded_t mq_span_text(mq_span_t span)
{
    mq_bytes_t bytes = mq_bytes(span);

    return mq_decode_field(span.pdu->pool, bytes.data, bytes.length, span.form);
}
