/* Bytes as people write them without offsets: hex, two-row hex, literals and base64.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_SPELLINGS_H
#define MQ_SPELLINGS_H

#include "input.h"

/* Whether there is a reading with that name, for --as. */
bool is_spelling(const char *name);

/* Reads the input, whose text has been started, as one message. */
void read_spelled(input_t *input);

/* Whether the start of an input, whose text has been started, is in one of them. */
bool looks_spelled(input_t *input);

/* The number of the first line that looks like spelled bytes; 0 if none does. */
unsigned first_line_of_data(input_t *input);

#endif
