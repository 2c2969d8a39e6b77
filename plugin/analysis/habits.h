/* Watches what programs do, and raises findings. Each rule holds back where lost packets could
 *  * explain what it sees.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_HABITS_H
#define MQ_HABITS_H

#include "analysis/session.h"

void mq_reset_habits(void);
void mq_watch(mq_session_t *session, const mq_event_t *event);

/* For what shows only at the end: the session's own, or the capture's at the given time. */
void mq_watch_end(mq_session_t *session, uint64_t end_of_capture);

#endif
