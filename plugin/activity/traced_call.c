/* Reads the parameters of a group MQGACF_ACTIVITY_TRACE.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "activity/traced_call.h"

#include "capture/clock.h"
#include "common/calendar.h"

mq_mqi_t mq_traced_mqi(mq_pcf_list_t parameters)
{
    switch (mq_pcf_number(parameters, MQIACF_OPERATION_ID, 0)) {
#define MQI(name, operation, options)                                                              \
    case operation:                                                                                \
        return MQ_MQI_##name;
#include "fields/calls.def"
#undef MQI
    case MQXF_CONNX:
        return MQ_MQI_MQCONN;
    case MQXF_CALLBACK: /* with a message it is a get, as on a channel */
        return mq_find_parameter(parameters, MQBACF_MSG_ID) ? MQ_MQI_MQGET : MQ_MQI_NONE;
    default:
        return MQ_MQI_NONE;
    }
}

static int32_t options_parameter(mq_mqi_t mqi)
{
    static const int32_t parameters[MQ_MQI_COUNT] = {
        [MQ_MQI_MQCONN] = MQIACF_CONNECT_OPTIONS, [MQ_MQI_MQOPEN] = MQIACF_OPEN_OPTIONS,
        [MQ_MQI_MQCLOSE] = MQIACF_CLOSE_OPTIONS,  [MQ_MQI_MQGET] = MQIACF_GET_OPTIONS,
        [MQ_MQI_MQPUT] = MQIACF_PUT_OPTIONS,      [MQ_MQI_MQPUT1] = MQIACF_PUT_OPTIONS,
        [MQ_MQI_MQSUB] = MQIACF_SUB_OPTIONS,
    };

    return mqi >= MQ_MQI_XA_START ? MQIACF_XA_FLAGS : parameters[mqi];
}

static mq_context_t object_of(mq_pcf_list_t parameters, mq_mqi_t mqi)
{
    int64_t type = mq_pcf_number(parameters, MQIACF_OBJECT_TYPE, MQOT_Q);

    if (type == MQOT_TOPIC || mqi == MQ_MQI_MQSUB) {
        return (mq_context_t){.topic = MQ_PCF_TEXT(parameters, MQCACF_RESOLVED_OBJECT_STRING,
                                                   MQCACF_OBJECT_STRING, MQCACF_OBJECT_NAME)};
    }
    return (mq_context_t){.queue = type == MQOT_Q ? MQ_PCF_TEXT(parameters, MQCACF_OBJECT_NAME,
                                                                MQCACF_RESOLVED_Q_NAME)
                                                  : NULL};
}

void mq_fill_traced_call(mq_call_t *call, const mq_event_t *event, mq_pcf_list_t parameters,
                         uint32_t context)
{
    mq_mqi_t mqi = event->mqi;
    mq_value_t options = mq_pcf_value(parameters, options_parameter(mqi), MQ_VALUE_INTEGER);

    call->mqi = (uint8_t)mqi;
    call->context = mq_context_with(event->capture, context, object_of(parameters, mqi));
    call->hobj = event->hobj;
    call->has_options = options.type != MQ_VALUE_NULL;
    call->options = call->has_options ? (int32_t)options.integer : 0;
    call->untimed = mq_pcf_number(parameters, MQIAMO64_QMGR_OP_DURATION, -1) < 0;
    /* A trace need not give the interval. */
    if (mqi == MQ_MQI_MQGET && call->options & MQGMO_WAIT) {
        call->wait_interval =
            (int32_t)mq_pcf_number(parameters, MQIACF_WAIT_INTERVAL, MQWI_UNLIMITED);
    }
}

static mq_outcome_t outcome_of(mq_pcf_list_t parameters, mq_mqi_t mqi)
{
    bool is_xa = mqi >= MQ_MQI_XA_START;
    mq_value_t code =
        mq_pcf_value(parameters, is_xa ? MQIACF_XA_RETCODE : MQIACF_REASON_CODE, MQ_VALUE_INTEGER);

    if (code.type == MQ_VALUE_NULL) {
        /* A callback that has a message is traced without a reason. */
        return mq_pcf_number(parameters, MQIACF_OPERATION_ID, 0) == MQXF_CALLBACK
                   ? (mq_outcome_t){MQRC_NONE, MQCC_OK, MQ_BY_REASON, true}
                   : (mq_outcome_t){0};
    }
    if (is_xa) {
        return mq_xa_outcome(mqi, (int32_t)code.integer);
    }
    return (mq_outcome_t){(int32_t)code.integer,
                          (int8_t)mq_pcf_number(parameters, MQIACF_COMP_CODE, MQCC_UNKNOWN),
                          MQ_BY_REASON, false};
}

/* Older queue managers give only their local date and time, which is read as UTC. */
static uint64_t time_of(const mq_pdu_t *pdu, mq_pcf_list_t parameters)
{
    int64_t microseconds = mq_pcf_number(parameters, MQIAMO64_HIGHRES_TIME, -1);
    const char *date = MQ_PCF_TEXT(parameters, MQCACF_OPERATION_DATE);
    const char *clock = MQ_PCF_TEXT(parameters, MQCACF_OPERATION_TIME);
    nstime_t time;

    if (microseconds >= 0) {
        return (uint64_t)microseconds * MQ_NS_PER_MICROSECOND;
    }
    return date && mq_parse_time(wmem_strconcat(pdu->pool, date, " ", clock, NULL), &time)
               ? mq_nanoseconds(time)
               : pdu->time;
}

void mq_read_traced_call(mq_event_t *event, mq_pdu_t *pdu, mq_pcf_list_t parameters)
{
    mq_value_t xid = mq_pcf_value(parameters, MQBACF_XA_XID, MQ_VALUE_BYTES);
    int64_t duration = mq_pcf_number(parameters, MQIAMO64_QMGR_OP_DURATION, 0);

    pdu->time = time_of(pdu, parameters);
    event->pdu = pdu;
    event->mqi = mq_traced_mqi(parameters);
    event->verb = mq_mqi_name(event->mqi);
    event->starts_call = event->ends_call = true;
    event->duration = (uint64_t)MAX(duration, 0) * MQ_NS_PER_MICROSECOND;
    event->outcome = outcome_of(parameters, event->mqi);
    event->failure = mq_is_failure(event->outcome) ? event->outcome : (mq_outcome_t){0};
    event->hobj = (int32_t)mq_pcf_number(parameters, MQIACF_HOBJ, 0);
    event->xid = xid.type == MQ_VALUE_BYTES ? xid.bytes : (mq_bytes_t){NULL, 0};
}

bool mq_has_traced_message(const mq_event_t *event)
{
    return event->mqi == MQ_MQI_MQPUT || event->mqi == MQ_MQI_MQPUT1 ||
           (event->mqi == MQ_MQI_MQGET && event->outcome.kind != MQ_NO_OUTCOME &&
            event->outcome.compcode != MQCC_FAILED);
}
