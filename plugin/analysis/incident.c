/* Keeps incidents.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "analysis/incident.h"

mq_store_t mq_incidents = {.record_size = sizeof(mq_incident_t)};

static mq_incident_t *add(const mq_event_t *event, mq_incident_kind_t kind, int32_t code)
{
    mq_incident_t *incident = mq_incident(mq_store_add(&mq_incidents));

    *incident = (mq_incident_t){event->pdu->time,
                                event->pdu->number,
                                kind,
                                {.code = code},
                                event->call,
                                event->context->appl,
                                event->context->channel,
                                mq_object_of(event->context),
                                NULL};
    return incident;
}

void mq_note_incidents(const mq_event_t *event)
{
    const mq_struct_t *dlh = mq_moves_message(event) ? event->message->dead_letter : NULL;
    wmem_array_t *faults = event->pdu->faults;

    if (mq_is_failure(event->failure)) {
        add(event, MQ_FAILURE, 0)->outcome = event->failure;
    }
    for (unsigned i = 0; faults && i < wmem_array_get_count(faults); i++) {
        add(event, MQ_FAULT, ((const mq_fault_t *)wmem_array_index(faults, i))->reason);
    }
    if (dlh) {
        add(event, MQ_DEAD_LETTER, mq_int(dlh, MQDLH_Reason))->queue =
            wmem_strdup(wmem_file_scope(), mq_text(dlh, MQDLH_DestQName));
    }
    if (mq_moves_message(event) && event->message->bridge_error) {
        add(event, MQ_BRIDGE_ERROR, 0)->text =
            wmem_strdup(wmem_file_scope(), event->message->bridge_error);
    }
    if (mq_is_capture_at_fault(event->pdu->incomplete)) {
        add(event, MQ_UNREAD, (int32_t)event->pdu->incomplete);
    }
}
