/* MQ's named values, as C constants and as a table.
 *
 * In constants.def, GROUP or FLAG_GROUP starts a group. Its members are a CONSTANT, shown by its
 * name; LABELLED, shown by its label; a TEXT_CONSTANT; an ALIAS, never shown; or a SUBFIELD, the
 * mask of several bits that together hold one value.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_CONSTANTS_H
#define MQ_CONSTANTS_H

#include <stdint.h>

enum {
#define GROUP(name)
#define FLAG_GROUP(name)
#define TEXT_CONSTANT(name, text)
#define CONSTANT(name, value) name = (value),
#define ALIAS(name, value) name = (value),
#define LABELLED(name, value, label) name = (value),
#define SUBFIELD(name, mask, label) name = (mask),
#include "constants.def"
#undef GROUP
#undef FLAG_GROUP
#undef TEXT_CONSTANT
#undef CONSTANT
#undef ALIAS
#undef LABELLED
#undef SUBFIELD
};

/* Turns the segment type of a call into that of its reply. */
#define MQTST_REPLY_BIT 0x10

typedef enum {
    MQ_ROLE_GROUP,
    MQ_ROLE_VALUE,
    MQ_ROLE_TEXT,
    MQ_ROLE_ALIAS,
    MQ_ROLE_SUBFIELD,
} mq_role_t;

typedef struct {
    const char *symbol;
    const char *text; /* what to show; for MQ_ROLE_TEXT, the value */
    int32_t value;
    mq_role_t role;
} mq_constant_t;

/* Ends with a group that has no symbol. */
extern const mq_constant_t mq_constants[];

#endif
