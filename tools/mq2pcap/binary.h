/* RFHUtil's files, and bare data.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_BINARY_H
#define MQ_BINARY_H

#include "input.h"

/* Whether this gives the format away. */
bool starts_binary_record(const job_t *job, const uint8_t *bytes, size_t length);

void read_binary(input_t *input);

#endif
