/* The files of --join, and the clocks that they were captured by.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef TOOL_PARTS_H
#define TOOL_PARTS_H

#include "tools/captures/layers.h"
#include "tools/captures/source.h"

#define NS_PER_SECOND INT64_C(1000000000)

typedef struct {
    source_t source;
    uint32_t packets;
    int64_t first; /* the times of its packets, in nanoseconds by its own clock */
    int64_t last;
    unsigned clock;
    GHashTable *ranges; /* the sequence numbers of each direction of each connection */
    GArray *repeats;    /* of bool, by frame: another host's file has that packet too */
} part_t;

typedef struct {
    int64_t skew; /* how far it is ahead of the first file's, in nanoseconds */
    bool is_set;
    bool is_known;
    bool is_one_way; /* so the skew includes the time that messages took */
} host_clock_t;

typedef struct join {
    part_t *parts;
    unsigned count;
    host_clock_t *clocks; /* there is room for one for each part */
    unsigned clock_count;
    GArray *interfaces;
} join_t;

/* The TCP segment in a frame. */
typedef struct {
    uint32_t frame;
    int64_t time;
    uint64_t sender; /* digests of the address and port */
    uint64_t receiver;
    bool is_to_lower_port;
    const uint8_t *header;
    const uint8_t *payload;
    uint32_t captured;
    uint32_t length;
} segment_t;

/* Reads a part, notes its times and interfaces, and visits each TCP segment. */
void read_part(join_t *join, part_t *part,
               void (*visit)(void *context, part_t *part, const segment_t *segment), void *context);

#endif
