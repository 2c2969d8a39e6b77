/* The preference table that gives properties typed fields of their own.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_USER_FIELDS_H
#define MQ_USER_FIELDS_H

#include "preferences.h"
#include "tree/span.h"

void mq_register_user_fields(module_t *module);

bool mq_wants_user_fields(mq_span_t span);

/* Adds the user's field for a property, if there is one and the value is of its type. */
void mq_add_user_field(mq_span_t span, const char *property, const char *value);

#endif
