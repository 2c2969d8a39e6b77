/* Hex dumps, MQ traces and FDC files.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_HEX_DUMP_H
#define MQ_HEX_DUMP_H

#include "input.h"

/* Whether this gives the format away. */
bool is_hex_dump_line(const char *line);

void read_hex_dump(input_t *input);

#endif
