/* The numbers of COBOL. One may have 38 digits, so each is kept as text: "-123456.78".
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_NUMBER_H
#define MQ_NUMBER_H

#include "message/cobol/data_item.h"
#include "tree/span.h"

/* The value in the item's bytes, or NULL if they hold no number. The Encoding is the message's. */
const char *mq_read_number(const mq_item_t *item, mq_span_t span, int32_t encoding);

/* The same for a literal such as +1,5. */
const char *mq_number_literal(wmem_allocator_t *pool, const char *literal);

/* As strcmp. */
int mq_compare_numbers(const char *left, const char *right);

#endif
