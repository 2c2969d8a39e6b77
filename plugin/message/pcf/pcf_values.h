/* Shows the values of a parameter, and keeps them in its record.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_PCF_VALUES_H
#define MQ_PCF_VALUES_H

#include "message/message.h"

typedef struct {
    mq_parameter_t *record; /* has no name if its id is not one of IBM's */
    const mq_struct_t *fixed;
    mq_field_t field;     /* that its type has for a value */
    const char *relation; /* the operator of a filter, or else NULL */
    bool is_element;      /* of resource statistics */
    int count;            /* of a list; 0 for a single value */
} mq_pcf_values_t;

/* For a value in the fixed part too, which has been shown with it. */
void mq_read_pcf_value(const mq_pcf_values_t *values, mq_span_t span, int index);

/* For PCF that is shown as mere bytes: notes the secrets of whatever looks like a string. */
void mq_note_pcf_secrets(mq_span_t data);

#endif
