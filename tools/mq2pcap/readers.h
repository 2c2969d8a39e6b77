/* Finds the reader for a file. Each reader hands its messages to the job.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_READERS_H
#define MQ_READERS_H

#include "input.h"

/* Recognises the format of a file, and reads it. */
void read_file(job_t *job, FILE *file);

#endif
