/* The output file. It is written under another name, and takes its own only at the end.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_OUTPUT_H
#define MQ_OUTPUT_H

#include "tools/support/platform.h"

typedef struct {
    FILE *file;
    const char *name; /* for the user */
    char *path;
    char *temporary; /* NULL for standard output, a pipe or a device */
    bool is_nameless;
    bool replaces; /* a file that has content */
} output_t;

/* A NULL path or "-" is standard output. Each of these complains if it fails. */
bool output_open(output_t *output, const char *path);

/* Closes the file, and gives it its name with that ending. With NULL, it is thrown away. */
bool output_close(output_t *output, const char *ending);

#endif
