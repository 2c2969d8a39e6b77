/* Runs tshark on the capture.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_TSHARK_H
#define MQ_TSHARK_H

#include "tools/support/platform.h"

typedef struct {
    const char *program;
    const char *capture;
    char *cause; /* what tshark said when it last failed */
} tshark_t;

typedef bool (*output_reader_t)(void *context, FILE *output);

/* Returns what the reader of its output returns. The arguments end with NULL. */
bool run_tshark(tshark_t *tshark, const char *const *arguments, output_reader_t read,
                void *context);

/* The same for the packets alone, in pcap if that is the capture's format, and else in pcapng. */
bool run_tshark_for_frames(tshark_t *tshark, output_reader_t read, void *context);

#endif
