/* The three readings of a capture that make its safe copy.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_COPYING_H
#define MQ_COPYING_H

#include "tshark.h"

typedef struct {
    tshark_t tshark;
    char **plan_arguments; /* for tshark */
    bool renames;

    GString *overwritten; /* what to tell the user */
    GString *blanked;
    uint64_t packets;
    bool has_mq;
    bool has_failed; /* to use the scratch file */
} copying_t;

/* Each returns false if it could not do its job. */
bool find_streams(copying_t *copying);
bool ask_the_plugin(copying_t *copying);
bool write_copy(copying_t *copying, FILE *output);

#endif
