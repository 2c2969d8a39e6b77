/* The output of amqsbcg.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_AMQSBCG_H
#define MQ_AMQSBCG_H

#include "input.h"

/* Whether this gives the format away. */
bool is_amqsbcg_line(const char *line);

void read_amqsbcg(input_t *input);

#endif
