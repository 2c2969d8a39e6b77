/* A queue of calls.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "report/backlog.h"

typedef struct {
    uint32_t call;
    void *detail;
} waiting_t;

static void free_waiting(void *waiting)
{
    g_free(((waiting_t *)waiting)->detail);
    g_free(waiting);
}

void mq_backlog_add(mq_backlog_t *backlog, uint32_t call, void *detail)
{
    g_queue_push_tail(&backlog->waiting, g_memdup2(&(waiting_t){call, detail}, sizeof(waiting_t)));
}

void mq_backlog_drain(mq_backlog_t *backlog, const mq_event_t *event)
{
    bool knows_all = event == NULL || !event->pdu->first_pass;

    for (waiting_t *first; (first = g_queue_peek_head(&backlog->waiting)) != NULL &&
                           (knows_all || !mq_call(first->call)->awaits_reply);) {
        backlog->settle(backlog, first->call, first->detail);
        free_waiting(g_queue_pop_head(&backlog->waiting));
    }
}

void mq_backlog_clear(mq_backlog_t *backlog)
{
    g_queue_clear_full(&backlog->waiting, free_waiting);
}
