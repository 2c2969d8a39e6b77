/* One typed field for each PCF parameter: ibmmq.pcf.<constant>.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_PCF_FIELDS_H
#define MQ_PCF_FIELDS_H

#include "message/value.h"

void mq_register_pcf_fields(void);

/* The constant that names a parameter, or NULL. */
const char *mq_parameter_name(int32_t id);

/* Adds a value under the typed field of its parameter, if that has one of the value's type. */
proto_item *mq_add_parameter_value(mq_span_t span, int32_t id, mq_value_t value);

/* The constant that names a value of the parameter, or NULL. */
const char *mq_parameter_value_name(int32_t id, int64_t value);

/* An integer as text, with the name it has for that parameter. */
const char *mq_parameter_text(wmem_allocator_t *pool, int32_t id, int64_t value);

#endif
