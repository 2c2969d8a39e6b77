/* Shows structures and text, with the expert items that their fields earn.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_SHOW_H
#define MQ_SHOW_H

#include "tree/structure.h"

/* Adds the structure's item, and every field that is present. */
void mq_show(mq_struct_t *structure);

/* Adds one field that lies at the start of a span, outside any structure. */
void mq_show_field(mq_span_t span, mq_field_t field);

/* Adds padded text of any length, with a note if it is invalid. */
proto_item *mq_add_text(mq_span_t span, mq_field_t field);

#endif
