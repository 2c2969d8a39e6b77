/* In one pass, a report meets a call before its reply. This list holds such calls, and hands each
 * on in order once its outcome is known, the capture ends, or its records are about to be freed.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_PENDING_H
#define MQ_PENDING_H

#include "analysis/event.h"

typedef struct {
    void (*settle)(mq_capture_t *capture, uint32_t call, void *detail);
    mq_capture_t *capture; /* that the calls are of; NULL until one is added */
    GQueue waiting;
} mq_pending_t;

/* Adds the event's call. The detail is freed with g_free. */
void mq_add_pending(mq_pending_t *pending, const mq_event_t *event, void *detail);

/* Hands on the calls that the event's pass knows enough about; with NULL, all of them. */
void mq_settle_pending(mq_pending_t *pending, const mq_event_t *event);

void mq_clear_pending(mq_pending_t *pending);

#endif
