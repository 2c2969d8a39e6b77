/* One call in an activity trace.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_TRACED_CALL_H
#define MQ_TRACED_CALL_H

#include "analysis/event.h"
#include "message/pcf/pcf_list.h"

/* MQ_MQI_NONE for an operation that is no call of the application. */
mq_mqi_t mq_traced_mqi(mq_pcf_list_t parameters);

/* Fills in the call's record, for a connection with that context. */
void mq_fill_traced_call(mq_call_t *call, const mq_event_t *event, mq_pcf_list_t parameters,
                         uint32_t context);

/* Fills in the event, and the time of its PDU. */
void mq_read_traced_call(mq_event_t *event, mq_pdu_t *pdu, mq_pcf_list_t parameters);

bool mq_has_traced_message(const mq_event_t *event);

#endif
