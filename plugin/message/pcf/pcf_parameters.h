/* The parameters that follow an MQCFH.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_PCF_PARAMETERS_H
#define MQ_PCF_PARAMETERS_H

#include "message/message.h"

typedef struct {
    mq_message_t *message; /* NULL outside a message, where nothing is a fault */
    mq_struct_t *header;
    mq_struct_t *container; /* the MQCFH or MQEPH that must hold all parameters */
    int32_t length_reason;  /* if it does not */
    bool has_elements;      /* its small ids are element numbers, not attributes */
    bool damaged;           /* a parameter has a fault, which explains any leftover */
    bool stopped;           /* before the last parameter */
} mq_pcf_t;

bool mq_is_parameter_type(int32_t type);

void mq_read_parameters(mq_pcf_t *pcf, mq_span_t *at);

/* Takes the constant's name off a field whose values belong to the application. */
void mq_show_as_number(const mq_struct_t *structure, mq_field_t field);

#endif
