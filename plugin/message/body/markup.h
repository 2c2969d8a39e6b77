/* Bodies in XML and JSON.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_MARKUP_H
#define MQ_MARKUP_H

#include "tree/span.h"

#define MQ_KIND_OF_TEXT "text"
#define MQ_KIND_OF_XML "XML"
#define MQ_KIND_OF_JSON "JSON"

/* Whether text that starts like this may be XML or JSON, and which of the three kinds it is. */
bool mq_may_be_markup(const mq_decoded_t *start);
const char *mq_markup_kind(const mq_decoded_t *text);

/* Whether the dissector for that kind would stay within the limits. If not, says so. */
bool mq_is_manageable(mq_span_t text, const char *kind);

void mq_dissect_markup(mq_span_t text, const char *kind);

#endif
