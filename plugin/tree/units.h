/* Text by its code units, for code that must know where in the bytes a character lies.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_UNITS_H
#define MQ_UNITS_H

#include "tree/span.h"

/* Of the captured bytes. */
int mq_count_units(mq_span_t span);

/* Which byte of a unit holds ASCII. A byte-order mark at the span's start has the last word. */
int mq_low_byte_of(mq_span_t span);

/* The unit at an index below the count; a question mark unless it is ASCII. */
char mq_character_at(mq_span_t span, int index);

#endif
