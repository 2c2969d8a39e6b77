/* Adds fields to the tree. An item covers the captured bytes of its span, and one that covers
 * nothing at offset 0 (mq_nowhere) is marked as generated.
 *
 * Nothing is added, and NULL is returned, unless a filter, a column or the reader wants the field.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_ITEM_H
#define MQ_ITEM_H

#include "internals.h"
#include "tree/registry.h"
#include "tree/span.h"

static inline bool mq_wants_info(mq_span_t span, const header_field_info *info)
{
    return span.tree && (span.pdu->visible || mq_may_be_referenced(info));
}

static inline bool mq_wants(mq_span_t span, mq_field_t field)
{
    return mq_wants_info(span, mq_info(field));
}

/* The first row from first on that something asks for, itself or one of its bits; or else end. */
mq_field_t mq_first_referenced(mq_field_t first, mq_field_t end);

/* Whether any field is wanted from first up to, but without, end. */
static inline bool mq_wants_rows(mq_span_t span, mq_field_t first, mq_field_t end)
{
    return span.tree && (span.pdu->visible || mq_first_referenced(first, end) < end);
}

static inline bool mq_wants_any_of(mq_span_t span, mq_field_t structure)
{
    return mq_wants_rows(span, structure, mq_end_of(structure));
}

/* These add a field of the right type, wanted or not. */
proto_item *mq_put_number(mq_span_t span, const header_field_info *info, int64_t value);
proto_item *mq_put_string(mq_span_t span, const header_field_info *info, const char *text);
proto_item *mq_put_real(mq_span_t span, const header_field_info *info, double value);
proto_item *mq_put_time(mq_span_t span, const header_field_info *info, nstime_t time);
proto_item *mq_put_bytes(mq_span_t span, const header_field_info *info, mq_bytes_t bytes);
proto_item *mq_put_span(mq_span_t span, const header_field_info *info);

/* For integers, booleans and frame numbers. */
static inline proto_item *mq_add_number(mq_span_t span, mq_field_t field, int64_t value)
{
    return mq_wants(span, field) ? mq_put_number(span, mq_info(field), value) : NULL;
}

static inline proto_item *mq_add_string(mq_span_t span, mq_field_t field, const char *text)
{
    return mq_wants(span, field) ? mq_put_string(span, mq_info(field), text) : NULL;
}

/* For times and durations. */
static inline proto_item *mq_add_time(mq_span_t span, mq_field_t field, nstime_t time)
{
    return mq_wants(span, field) ? mq_put_time(span, mq_info(field), time) : NULL;
}

/* For bytes and markers. */
static inline proto_item *mq_add(mq_span_t span, mq_field_t field)
{
    return mq_wants(span, field) ? mq_put_span(span, mq_info(field)) : NULL;
}

/* The same, unless the span is empty. */
static inline void mq_add_if_any(mq_span_t span, mq_field_t field)
{
    if (mq_wants(span, field) && mq_captured(span) > 0) {
        mq_put_span(span, mq_info(field));
    }
}

/* Flags, with the bits that are set below them. The clear ones would be a third of all items. */
void mq_add_flags(mq_span_t span, mq_field_t field, uint32_t flags);

/* The span with the item as its tree. Without an item, the tree stays the same. */
static inline mq_span_t mq_under(mq_span_t span, proto_item *item, mq_field_t field)
{
    if (item) {
        span.tree = proto_item_add_subtree(item, mq_registered[field].ett);
    }
    return span;
}

/* Adds a marker, and returns the span under it. */
static inline mq_span_t mq_add_subtree(mq_span_t span, mq_field_t field)
{
    return mq_under(span, mq_add(span, field), field);
}

/* The item that was added last to the span's tree, or else that tree. */
static inline proto_item *mq_last_item(mq_span_t span)
{
    return span.pdu->visible && mq_last_child(span.tree) ? mq_last_child(span.tree) : span.tree;
}

/* Makes the item of an opened span end where another span starts. */
void mq_end_subtree(mq_span_t opened, mq_span_t next);

/* What follows the last known field: up to three bytes of padding, or else undecoded bytes. */
void mq_add_leftover(mq_span_t span);

/* Takes and shows the padding that brings a length up to a whole word. */
void mq_take_padding(mq_span_t *span, int length);

/* Adds ibmmq.incomplete, if the PDU is. */
void mq_add_incomplete(mq_span_t span);

/* A link to another frame, unless its number is 0. */
static inline void mq_add_link(mq_span_t span, mq_field_t field, uint32_t frame)
{
    if (frame != 0) {
        mq_add_number(mq_nowhere(span), field, frame);
    }
}

#endif
