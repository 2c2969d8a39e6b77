/* Writes messages as a pcap file of exported PDUs, which names its own dissector.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_CAPTURE_H
#define MQ_CAPTURE_H

#include <stdio.h>

#include "job.h"

/* Makes the job write to the file. */
void capture_start(job_t *job, FILE *file);

/* False if anything could not be written. */
bool capture_end(job_t *job);

#endif
