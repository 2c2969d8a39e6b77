/* The names that level 88 gives to values.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_CONDITION_H
#define MQ_CONDITION_H

#include "message/cobol/data_item.h"
#include "tree/span.h"

/* The first condition from this one on that holds for an item's bytes and value, or NULL. */
const mq_condition_t *mq_next_condition(const mq_condition_t *condition, const mq_item_t *item,
                                        mq_span_t span, const char *value);

#endif
