/* Publishes events, whether they come from a channel or a file.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "analysis/event.h"

#include <epan/tap.h>

static int event_tap;
static int export_tap;

void mq_register_taps(void)
{
    event_tap = register_tap(MQ_TAP);
}

void mq_find_export_tap(void)
{
    export_tap = find_tap_id(MQ_TAP "_eo");
}

bool mq_is_tapped(void)
{
    return have_tap_listener(event_tap);
}

static void add_name(mq_span_t tree, mq_field_t field, const char *name)
{
    if (name) {
        mq_add_string(tree, field, name);
    }
}

static void add_context(mq_span_t tree, const mq_event_t *event)
{
    const mq_context_t *context = event->context;

    add_name(tree, MQ_verb, event->verb);
    if (event->has_outcome) {
        mq_add_number(tree, MQ_compcode, event->compcode);
        mq_add_number(tree, MQ_reason, event->reason);
    }
    add_name(tree, MQ_queue, context->queue);
    add_name(tree, MQ_topic, context->topic);
    add_name(tree, MQ_qmgr, context->qmgr);
    add_name(tree, MQ_channel, context->channel);
    add_name(tree, MQ_appl, context->appl);
    add_name(tree, MQ_user, context->user);
    if (context->conversation) {
        mq_add_number(tree, MQ_conversation, context->conversation);
    }
}

static void feed(int tap, const mq_event_t *event)
{
    if (have_tap_listener(tap)) {
        tap_queue_packet(tap, event->pdu->pinfo,
                         wmem_memdup(event->pdu->pool, event, sizeof *event));
    }
}

void mq_publish(mq_span_t context_tree, const mq_event_t *event)
{
    if (context_tree.tree) {
        add_context(mq_nowhere(context_tree), event);
    }
    if (event->message || event->has_outcome || event->answers) {
        feed(event_tap, event);
    }
    if (event->message) {
        feed(export_tap, event);
    }
}
