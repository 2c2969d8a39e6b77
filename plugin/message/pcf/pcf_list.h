/* Finds things among the parameters that a message was read into.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_PCF_LIST_H
#define MQ_PCF_LIST_H

#include "message/message.h"

/* Parameters of one depth, with the members of those that are groups. */
typedef struct {
    const mq_parameter_t *first;
    const mq_parameter_t *end;
} mq_pcf_list_t;

/* Those from an index on. The list is valid until the message gets another. */
mq_pcf_list_t mq_parameters_of(const mq_message_t *message, unsigned from);

mq_pcf_list_t mq_members_of(const mq_parameter_t *group, mq_pcf_list_t within);

/* The first with that id, not looking into groups. NULL if there is none. */
const mq_parameter_t *mq_find_parameter(mq_pcf_list_t list, int32_t id);

/* The first value of that parameter; MQ_VALUE_NULL if it has none of that type. */
mq_value_t mq_pcf_value(mq_pcf_list_t list, int32_t id, mq_value_type_t type);

int64_t mq_pcf_number(mq_pcf_list_t list, int32_t id, int64_t otherwise);

/* The first of these parameters that has text; NULL if none does. */
#define MQ_PCF_TEXT(list, ...) mq_pcf_text(list, (const int32_t[]){__VA_ARGS__, 0})
const char *mq_pcf_text(mq_pcf_list_t list, const int32_t *ids);

/* The name of the queue, channel or other object that the parameters are about, or NULL. */
const char *mq_pcf_object(mq_pcf_list_t list);

#endif
