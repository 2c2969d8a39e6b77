/* A queue of calls.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "report/pending.h"

typedef struct {
    uint32_t call;
    void *detail;
} waiting_t;

static void free_waiting(void *waiting)
{
    g_free(((waiting_t *)waiting)->detail);
    g_free(waiting);
}

void mq_settle_pending(mq_pending_t *pending, const mq_event_t *event)
{
    bool knows_all = event == NULL || !event->pdu->first_pass;

    for (waiting_t *first; (first = g_queue_peek_head(&pending->waiting)) != NULL &&
                           (knows_all || !mq_call(pending->capture, first->call)->awaits_reply);) {
        pending->settle(pending->capture, first->call, first->detail);
        free_waiting(g_queue_pop_head(&pending->waiting));
    }
}

static void settle_before_reset(mq_capture_t *capture _U_, void *pending)
{
    mq_settle_pending(pending, NULL);
    ((mq_pending_t *)pending)->capture = NULL;
}

void mq_add_pending(mq_pending_t *pending, const mq_event_t *event, void *detail)
{
    if (pending->capture == NULL) {
        pending->capture = event->capture;
        mq_before_reset(settle_before_reset, pending);
    }
    g_queue_push_tail(&pending->waiting,
                      g_memdup2(&(waiting_t){event->call, detail}, sizeof(waiting_t)));
}

void mq_clear_pending(mq_pending_t *pending)
{
    g_queue_clear_full(&pending->waiting, free_waiting);
}
