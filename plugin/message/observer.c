/* Keeps the observers that -z options have added.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "message/observer.h"

static mq_observer_t *observers;

void mq_add_observer(mq_observer_t observer)
{
    observer.next = observers;
    observers = wmem_memdup(wmem_epan_scope(), &observer, sizeof observer);
}

mq_span_t mq_begin_observed(mq_pdu_t *pdu, tvbuff_t *tvb)
{
    for (const mq_observer_t *each = observers; each; each = each->next) {
        each->before(pdu);
    }
    return mq_begin(pdu, tvb);
}

void mq_end_observed(mq_span_t root, const mq_message_t *message, mq_anchor_t anchor)
{
    for (const mq_observer_t *each = observers; each; each = each->next) {
        if (each->after) {
            each->after(root, message, anchor);
        }
    }
}
