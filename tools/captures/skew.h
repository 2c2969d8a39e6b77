/* Works out how far each clock is ahead of the first, from events that two clocks have timed.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef TOOL_SKEW_H
#define TOOL_SKEW_H

#include "tools/captures/parts.h"

/* The best kind that two clocks have is the one that is used. */
typedef enum { SAME_PACKET, SAME_CALL, SAME_MESSAGE, EVIDENCE_KINDS } evidence_kind_t;

typedef struct {
    evidence_kind_t kind;
    unsigned clocks[2];
    int64_t difference; /* the time by the second clock, less that by the first */
    bool is_forward;    /* its direction. A message then went from the first host to the second */
} evidence_t;

void find_skews(join_t *join, const GArray *evidence);

#endif
