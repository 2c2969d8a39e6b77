/* Typed values of properties, JMS items and PCF parameters.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_VALUE_H
#define MQ_VALUE_H

#include "tree/span.h"

typedef enum {
    MQ_VALUE_NULL,
    MQ_VALUE_TEXT,
    MQ_VALUE_INTEGER,
    MQ_VALUE_REAL,
    MQ_VALUE_BOOLEAN,
    MQ_VALUE_BYTES,
} mq_value_type_t;

typedef struct {
    mq_value_type_t type;
    union {
        const char *text;
        int64_t integer; /* booleans too */
        double real;
        mq_bytes_t bytes;
    };
} mq_value_t;

/* The type that a dt attribute names. Unknown ones are text. */
mq_value_type_t mq_type_named(const char *dt);

/* Text that is not of the type stays text. */
mq_value_t mq_parse_value(wmem_allocator_t *pool, mq_value_type_t type, const char *text);

/* False unless the text is all pairs of hex digits. */
bool mq_parse_hex(wmem_allocator_t *pool, const char *text, mq_bytes_t *bytes);

/* Adds a field if the value suits its type, and returns NULL if not. */
proto_item *mq_put_value(mq_span_t span, const header_field_info *info, mq_value_t value);

/* The same for text, which is parsed as the field's type. */
proto_item *mq_put_parsed(mq_span_t span, const header_field_info *info, const char *text);

/* The text name=value. */
const char *mq_name_and_value(wmem_allocator_t *pool, const char *name, const char *value);

#endif
