/* The inside of the MsgId and AccountingToken values that MQ generates.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_IDENTIFIERS_H
#define MQ_IDENTIFIERS_H

#include "tree/span.h"

/* Whether an id of MQ_ID_SIZE bytes is all zeros. */
bool mq_is_no_id(const uint8_t *id);

/* Whether it starts as those of a queue manager do. */
bool mq_is_generated_id(const uint8_t *id);

void mq_explain_message_id(mq_span_t id);
void mq_explain_accounting_token(mq_span_t token);

/* "9.4.5.0" from a product id such as MQJM09040500; NULL if it has no such digits. */
const char *mq_product_version(wmem_allocator_t *pool, const char *product);

#endif
