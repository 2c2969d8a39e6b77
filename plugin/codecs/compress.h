/* Compresses into a given room, so that what is written anew keeps its length on the wire.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_COMPRESS_H
#define MQ_COMPRESS_H

#include "tree/span.h"

/* Fills the room with a stream that expands to the bytes. False if it does not fit. */
bool mq_compress_into(uint8_t *room, int size, mq_bytes_t bytes, int technique);

#endif
