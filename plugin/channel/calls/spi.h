/* The private verbs of IBM's clients.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_SPI_H
#define MQ_SPI_H

#include "channel/calls/segment.h"

void mq_read_spi(mq_segment_t *segment);

#endif
