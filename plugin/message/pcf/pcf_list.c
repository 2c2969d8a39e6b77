/* Looks up parameters.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "message/pcf/pcf_list.h"

mq_pcf_list_t mq_parameters_of(const mq_message_t *message, unsigned from)
{
    if (message->parameters == NULL) {
        return (mq_pcf_list_t){NULL, NULL};
    }
    const mq_parameter_t *all = wmem_array_get_raw(message->parameters);

    return (mq_pcf_list_t){all + from, all + wmem_array_get_count(message->parameters)};
}

mq_pcf_list_t mq_members_of(const mq_parameter_t *group, mq_pcf_list_t within)
{
    mq_pcf_list_t members = {group + 1, group + 1};

    while (members.end < within.end && members.end->depth > group->depth) {
        members.end++;
    }
    return members;
}

const mq_parameter_t *mq_find_parameter(mq_pcf_list_t list, int32_t id)
{
    for (const mq_parameter_t *parameter = list.first; parameter != list.end; parameter++) {
        if (parameter->id == id && parameter->depth == list.first->depth) {
            return parameter;
        }
    }
    return NULL;
}

mq_value_t mq_pcf_value(mq_pcf_list_t list, int32_t id, mq_value_type_t type)
{
    const mq_parameter_t *parameter = mq_find_parameter(list, id);
    const mq_value_t *value =
        parameter && parameter->values ? wmem_array_index(parameter->values, 0) : NULL;

    return value && value->type == type ? *value : (mq_value_t){.type = MQ_VALUE_NULL};
}

int64_t mq_pcf_number(mq_pcf_list_t list, int32_t id, int64_t otherwise)
{
    mq_value_t value = mq_pcf_value(list, id, MQ_VALUE_INTEGER);

    return value.type == MQ_VALUE_INTEGER ? value.integer : otherwise;
}

const char *mq_pcf_text(mq_pcf_list_t list, const int32_t *ids)
{
    for (; *ids; ids++) {
        mq_value_t value = mq_pcf_value(list, *ids, MQ_VALUE_TEXT);

        if (value.type == MQ_VALUE_TEXT && *value.text) {
            return value.text;
        }
    }
    return NULL;
}

/* An object's attributes name other objects, so its type says which name is its own. */
const char *mq_pcf_object(mq_pcf_list_t list)
{
    static const int32_t names[] = {
        [MQOT_Q] = MQCA_Q_NAME,
        [MQOT_NAMELIST] = MQCA_NAMELIST_NAME,
        [MQOT_PROCESS] = MQCA_PROCESS_NAME,
        [MQOT_STORAGE_CLASS] = MQCA_STORAGE_CLASS,
        [MQOT_Q_MGR] = MQCA_Q_MGR_NAME,
        [MQOT_CHANNEL] = MQCACH_CHANNEL_NAME,
        [MQOT_AUTH_INFO] = MQCA_AUTH_INFO_NAME,
        [MQOT_TOPIC] = MQCA_TOPIC_NAME,
        [MQOT_COMM_INFO] = MQCA_COMM_INFO_NAME,
        [MQOT_CF_STRUC] = MQCA_CF_STRUC_NAME,
        [MQOT_LISTENER] = MQCACH_LISTENER_NAME,
        [MQOT_SERVICE] = MQCA_SERVICE_NAME,
    };
    int64_t type = mq_pcf_number(list, MQIACF_OBJECT_TYPE, MQOT_NONE);
    const char *own =
        type > 0 && type < (int64_t)G_N_ELEMENTS(names) ? MQ_PCF_TEXT(list, names[type]) : NULL;

    return own ? own
               : MQ_PCF_TEXT(list, MQCA_Q_NAME, MQCA_BASE_OBJECT_NAME, MQCACF_OBJECT_NAME,
                             MQCACF_OBJECT_STRING, MQCA_TOPIC_STRING, MQCA_TOPIC_NAME,
                             MQCACH_CHANNEL_NAME, MQCA_PROCESS_NAME, MQCA_NAMELIST_NAME,
                             MQCACF_AUTH_PROFILE_NAME);
}
