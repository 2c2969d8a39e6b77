/* The files of dmpmqmsg and qload.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_QLOAD_H
#define MQ_QLOAD_H

#include "input.h"

/* Whether this gives the format away. */
bool is_qload_line(const char *line);

void read_qload(input_t *input);

#endif
