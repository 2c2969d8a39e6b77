/* Joins what was sent in consecutive parts: a call in segments, or a message in file records.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_REASSEMBLY_H
#define MQ_REASSEMBLY_H

#include "tree/span.h"

/* MQ's largest message, with room for what surrounds it. */
#define MQ_MOST_JOINED_BYTES (128 * 1024 * 1024)
#define MQ_MOST_PARTS 16384

/* The parts seen so far. Its owner keeps it, zeroed at first, for the first pass. */
typedef struct {
    uint32_t id; /* 0 if no first part is waiting for more */
    int count;
    int length;
} mq_run_t;

typedef enum { MQ_PART_FIRST = 1, MQ_PART_LAST = 2 } mq_part_flags_t;

void mq_register_parts(void);

/* Adds a part to a run, which is NULL on later passes. Returns true, with all the parts in *part,
 * if this one completes it. */
bool mq_join(mq_span_t *part, mq_run_t *run, unsigned flags);

/* Ends a run that will never be completed, because something else starts in its place. */
bool mq_abandon(mq_run_t *run, packet_info *pinfo);

#endif
