/* The command line.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_OPTIONS_H
#define MQ_OPTIONS_H

#include "tools/support/platform.h"

typedef struct {
    const char *name;
    const GOptionEntry *options;
    const char *summary;
    const char *description; /* after the options */
} usage_t;

/* Prepares the program, and fills in its options. Exits after --help and --version, and complains
 * if the command line is wrong. */
bool start_program(const usage_t *usage, char **argv);

/* Says what is wrong with the command line, and returns false. */
bool refuse(const char *why);

#endif
