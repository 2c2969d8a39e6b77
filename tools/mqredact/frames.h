/* Reads the pcap or pcapng that tshark writes, and writes it again with nothing but its packets.
 * tshark reads every format, and compressed files too.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_FRAMES_H
#define MQ_FRAMES_H

#include "tools/support/platform.h"

typedef struct {
    uint32_t number;
    uint32_t link_type;
    const uint8_t *data;
    uint32_t captured;
    uint32_t length;
    uint8_t *copy; /* as many zeros, which are written out after the visit */
} frame_t;

typedef struct {
    void (*visit)(void *context, const frame_t *frame);
    void *context;
    FILE *output;         /* may be NULL */
    const char *activity; /* for the progress line */
    uint64_t dropped;     /* blocks that are no packets, and comments and other options */
} frame_reader_t;

/* False unless the input was such a file, to its end. */
bool read_frames(frame_reader_t *reader, FILE *input);

#endif
