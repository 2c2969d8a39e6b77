/* Finds incidents, and keeps them.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "analysis/incident.h"

static mq_incident_t incident_of(const mq_event_t *event, mq_incident_kind_t kind, int32_t code)
{
    return (mq_incident_t){event->pdu->time,
                           event->pdu->number,
                           kind,
                           {.code = code},
                           event->call,
                           event->context->appl,
                           event->context->channel,
                           mq_object_of(event->context),
                           NULL};
}

static void visit_those_of_message(const mq_event_t *event, mq_incident_visitor_t visit, void *data)
{
    const mq_struct_t *dlh = event->message->dead_letter;

    if (dlh) {
        mq_incident_t incident = incident_of(event, MQ_DEAD_LETTER, mq_int(dlh, MQDLH_Reason));

        incident.queue = mq_text(dlh, MQDLH_DestQName);
        visit(incident, data);
    }
    if (event->message->bridge_error) {
        mq_incident_t incident = incident_of(event, MQ_BRIDGE_ERROR, 0);

        incident.text = event->message->bridge_error;
        visit(incident, data);
    }
}

void mq_visit_incidents(const mq_event_t *event, mq_incident_visitor_t visit, void *data)
{
    wmem_array_t *faults = event->pdu->faults;

    if (mq_is_failure(event->failure)) {
        mq_incident_t incident = incident_of(event, MQ_FAILURE, 0);

        incident.outcome = event->failure;
        visit(incident, data);
    }
    for (unsigned i = 0; faults && i < wmem_array_get_count(faults); i++) {
        visit(
            incident_of(event, MQ_FAULT, ((const mq_fault_t *)wmem_array_index(faults, i))->reason),
            data);
    }
    if (mq_moves_message(event)) {
        visit_those_of_message(event, visit, data);
    }
    if (mq_is_capture_at_fault(event->pdu->incomplete)) {
        visit(incident_of(event, MQ_UNREAD, (int32_t)event->pdu->incomplete), data);
    }
}

static void keep(mq_incident_t incident, void *owner)
{
    mq_capture_t *capture = owner;

    if (incident.kind == MQ_DEAD_LETTER) {
        incident.queue = wmem_strdup(wmem_file_scope(), incident.queue);
    } else if (incident.kind == MQ_BRIDGE_ERROR) {
        incident.text = wmem_strdup(wmem_file_scope(), incident.text);
    }
    *mq_incident(capture, mq_store_add(&capture->incidents, sizeof(mq_incident_t))) = incident;
}

void mq_note_incidents(const mq_event_t *event)
{
    mq_visit_incidents(event, keep, event->capture);
}
