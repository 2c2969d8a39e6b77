/* Writes over the copy of a span, in its character set.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_FILLER_H
#define MQ_FILLER_H

#include "tree/span.h"

#define MQ_FILLER 'X'

/* The copy of some bytes, which starts as zeros. */
typedef struct {
    mq_bytes_t original;
    uint8_t *data;
} mq_copy_t;

/* Where a span lies in the copy; NULL if it is in other bytes. */
uint8_t *mq_place_in_copy(const mq_copy_t *copy, mq_span_t span);

/* A padded field up to its first NUL, after which it may have stale bytes. */
mq_span_t mq_before_nul(mq_span_t span);

/* The text of a padded field, without its padding. */
mq_span_t mq_without_padding(mq_span_t span);

void mq_copy_as_is(const mq_copy_t *copy, mq_span_t span);

/* As much of the ASCII text as fits. */
void mq_write_text(const mq_copy_t *copy, mq_span_t span, const char *text);

void mq_fill(const mq_copy_t *copy, mq_span_t span, char character);

/* Filler for all characters but NUL and those that are spared. */
void mq_fill_sparing(const mq_copy_t *copy, mq_span_t span, const char *spared);

/* Filler that is XML, JSON, text or binary if the body is. */
void mq_fill_body(const mq_copy_t *copy, mq_span_t body);

#endif
