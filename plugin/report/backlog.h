/* In one pass, a report meets a call before its reply. A backlog holds such calls, and hands each
 * on in order once its outcome is known or the capture ends.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_BACKLOG_H
#define MQ_BACKLOG_H

#include "analysis/event.h"

typedef struct mq_backlog mq_backlog_t;

struct mq_backlog {
    void (*settle)(mq_backlog_t *backlog, uint32_t call, void *detail);
    GQueue waiting;
};

/* The detail is freed with g_free. */
void mq_backlog_add(mq_backlog_t *backlog, uint32_t call, void *detail);

/* Hands on the calls that the event's pass knows enough about; with NULL, all of them. */
void mq_backlog_drain(mq_backlog_t *backlog, const mq_event_t *event);

void mq_backlog_clear(mq_backlog_t *backlog);

#endif
