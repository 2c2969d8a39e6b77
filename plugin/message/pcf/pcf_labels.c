/* Labels times, lists and groups.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "message/pcf/pcf_labels.h"

#include <epan/to_str.h>

#include "capture/clock.h"
#include "message/pcf/pcf_fields.h"

#define OBJECT_TYPES 13

const char *mq_error_message_id(wmem_allocator_t *pool, int64_t error_id)
{
    const char *id = wmem_strdup_printf(pool, "AMQ%04x", (unsigned)(error_id & 0xFFFF));

    return (error_id & 0xFFFF) != 0 && !strpbrk(id, "abcdef") ? id : NULL;
}

const char *mq_pcf_meaning(wmem_allocator_t *pool, int32_t id, int64_t value)
{
    nstime_t time = mq_time_from(value, G_USEC_PER_SEC);

    switch (id) {
    case MQIAMO64_HIGHRES_TIME:
        return abs_time_to_str(pool, &time, ABSOLUTE_TIME_UTC, true);
    case MQIAMO64_AVG_Q_TIME:
    case MQIAMO64_Q_TIME_AVG:
    case MQIAMO64_Q_TIME_MAX:
    case MQIAMO64_Q_TIME_MIN:
    case MQIAMO64_QMGR_OP_DURATION:
    case MQIAMO64_MONITOR_INTERVAL:
    case MQIACF_Q_TIME_INDICATOR:
        return value < 0 ? NULL
                         : wmem_strdup_printf(pool, "%" PRId64 ".%06" PRId64 " seconds",
                                              value / G_USEC_PER_SEC, value % G_USEC_PER_SEC);
    case MQIACF_ERROR_ID:
        return mq_error_message_id(pool, value);
    default:
        return NULL;
    }
}

const char *mq_place_in_list(int32_t id, int index, int count)
{
    static const char *const objects[OBJECT_TYPES] = {
        "no object type", "queue",
        "namelist",       "process",
        "storage class",  "queue manager",
        "channel",        "authentication information",
        "topic",          "communication information",
        "CF structure",   "listener",
        "service"};
    static const char *const endings[] = {"normal", "implicit", "by the queue manager"};

    if (id < MQIAMO_AVG_BATCH_SIZE || id > MQIAMO64_PUBLISH_MSG_BYTES) {
        return NULL;
    }
    if (id == MQIAMO_DISCS) {
        return index < (int)G_N_ELEMENTS(endings) ? endings[index] : NULL;
    }
    if (count == 2) {
        return index == 0 ? "non-persistent" : "persistent";
    }
    return count == OBJECT_TYPES ? objects[index] : NULL;
}

const char *mq_group_title(wmem_allocator_t *pool, mq_pcf_list_t members)
{
    const char *object = mq_pcf_object(members);
    const char *operation = mq_parameter_value_name(MQIACF_OPERATION_ID,
                                                    mq_pcf_number(members, MQIACF_OPERATION_ID, 0));
    int64_t reason = mq_pcf_number(members, MQIACF_REASON_CODE, MQRC_NONE);

    if (operation == NULL) {
        return object;
    }
    const char *call = operation + strlen("MQXF_");

    return wmem_strconcat(pool, strchr("XA", *call) ? "" : "MQ", call, object ? " " : "",
                          object ? object : "", reason ? ", " : "",
                          reason ? mq_parameter_text(pool, MQIACF_REASON_CODE, reason) : "", NULL);
}
