/* A run of bytes, with the form they are stored in and the subtree they belong to.
 *
 * Spans are values. A slice never leaves its parent and reading never leaves the captured bytes,
 * so a wrong length or offset yields a short span, not an exception.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_SPAN_H
#define MQ_SPAN_H

#include "common/identify.h"
#include "common/offsets.h"
#include "text/charset.h"
#include "tree/pdu.h"

/* A tvb, asked once for what every read needs. */
typedef struct {
    tvbuff_t *tvb;
    const uint8_t *data;
    int captured;
    int reported;
} mq_source_t;

typedef struct {
    mq_pdu_t *pdu;
    const mq_source_t *source;
    proto_tree *tree;
    mq_form_t form;
    int offset;
    int end; /* may lie beyond the captured bytes */
} mq_span_t;

typedef struct {
    const uint8_t *data;
    int length;
} mq_bytes_t;

mq_bytes_t mq_captured_bytes(tvbuff_t *tvb);

/* Starts a PDU: all of tvb, under a new item for the protocol. */
mq_span_t mq_begin(mq_pdu_t *pdu, tvbuff_t *tvb);

/* All of another tvb, in the tree and form of a span. */
mq_span_t mq_span_over(mq_span_t like, tvbuff_t *tvb);

/* The same for bytes that were worked out, which get a tab of their own in the bytes pane. */
mq_span_t mq_span_derived(mq_span_t like, mq_bytes_t bytes, const char *tab);

/* The span as a tvb, for another dissector. */
tvbuff_t *mq_tvb(mq_span_t span);

static inline int mq_left(mq_span_t span)
{
    return span.end - span.offset;
}

static inline mq_span_t mq_from(mq_span_t span, int skipped)
{
    span.offset += CLAMP(skipped, 0, mq_left(span));
    return span;
}

static inline mq_span_t mq_first(mq_span_t span, int length)
{
    span.end = span.offset + CLAMP(length, 0, mq_left(span));
    return span;
}

static inline mq_span_t mq_slice(mq_span_t span, int skipped, int length)
{
    return mq_first(mq_from(span, skipped), length);
}

/* Splits off the first bytes. */
static inline mq_span_t mq_take(mq_span_t *span, int length)
{
    mq_span_t taken = mq_first(*span, length);

    span->offset = taken.end;
    return taken;
}

/* Where generated fields go. */
static inline mq_span_t mq_nowhere(mq_span_t span)
{
    span.offset = span.end = 0;
    return span;
}

static inline int mq_captured(mq_span_t span)
{
    return MAX(MIN(span.end, span.source->captured) - span.offset, 0);
}

static inline bool mq_is_cut(mq_span_t span)
{
    return mq_captured(span) < mq_left(span);
}

/* Whether the span reaches the end of data that is incomplete, give or take its padding. */
static inline bool mq_may_be_cut(mq_span_t span)
{
    return mq_is_cut(span) || (span.pdu->partial && span.source->reported - span.end < MQ_WORD);
}

/* The captured bytes. */
static inline mq_bytes_t mq_bytes(mq_span_t span)
{
    return (mq_bytes_t){span.source->data + MIN(span.offset, span.source->captured),
                        mq_captured(span)};
}

/* The 32-bit integer at an offset, or 0 if it is not there. */
static inline int32_t mq_word(mq_span_t span, int offset)
{
    mq_bytes_t bytes = mq_bytes(span);

    return offset >= 0 && offset <= bytes.length - MQ_WORD
               ? mq_load_int32(bytes.data + offset, span.form.little_endian)
               : 0;
}

/* The span as the text of a padded field. */
mq_decoded_t mq_span_text(mq_span_t span);

/* For code that must know where a character lies in the bytes: the number of captured code units,
 * which byte of a unit holds an ASCII character, and the unit at an index ('?' unless ASCII). */
int mq_count_units(mq_span_t span);
int mq_low_byte_of(mq_span_t span);
char mq_character_at(mq_span_t span, int index);

#endif
