/* The formats in which banks and firms trade: FIX, SWIFT MT and EDIFACT.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_TRADE_H
#define MQ_TRADE_H

#include "tree/span.h"

#define MQ_KIND_OF_FIX "FIX"
#define MQ_KIND_OF_SWIFT "SWIFT MT"
#define MQ_KIND_OF_EDIFACT "EDIFACT"

/* Which of them a body is, by its first characters; or NULL. */
const char *mq_trade_kind(mq_span_t body);

/* The span has the body in UTF-8. */
void mq_dissect_trade(mq_span_t text, const char *kind);

#endif
