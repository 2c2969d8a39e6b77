/* Gives each such message a record, and finds it again.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "file/standalone.h"

#include "analysis/publish.h"
#include "message/walker.h"
#include "tree/ledger.h"

typedef struct {
    mq_entry_t entry;
    uint32_t call;
} record_t;

static mq_ledger_t ledger = {MQ_LEDGER_MESSAGES, {.record_size = sizeof(record_t)}};

static void start_file(void)
{
    mq_store_reset(&ledger.store);
}

void mq_register_standalone(void)
{
    register_init_routine(start_file);
}

mq_message_t *mq_new_standalone_message(mq_event_t *event, mq_pdu_t *pdu, mq_context_t names)
{
    record_t *record = mq_stored(&ledger.store, mq_ledger_next(&ledger, pdu->pinfo, pdu->frame));

    if (pdu->first_pass) {
        record->call = mq_store_add(&mq_calls);
        mq_call(record->call)->context = mq_context_with(MQ_NONE, names);
    }
    event->call = record->call;
    event->starts_call = true;
    event->context = mq_context(mq_call(record->call)->context);
    mq_origin_t origin = {event->context->queue, record->call, .for_report = mq_is_tapped()};
    mq_message_t *message = mq_message_new(pdu, origin);

    event->message = message;
    return message;
}
