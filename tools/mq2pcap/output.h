/* The output file. It is written under another name, and takes its own only at the end.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_OUTPUT_H
#define MQ_OUTPUT_H

#include <stdio.h>

#include "job.h"

typedef struct {
    FILE *file;
    char *path;
    char *temporary; /* NULL for standard output, a pipe or a device */
    int nameless;    /* a descriptor of the file while it has no name at all, or -1 */
    bool replaces;   /* a file that has content */
} output_t;

/* A NULL path or "-" is standard output. Reports to the job if it fails. */
bool output_open(output_t *output, job_t *job, const char *path);

/* Once the file is closed. A failed run replaces no file: what it read goes beside it. */
bool output_commit(output_t *output, job_t *job, bool written);

bool is_same_file(const char *left, const char *right);

#endif
