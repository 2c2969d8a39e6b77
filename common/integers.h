/* Integers in either byte order, at any alignment.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_INTEGERS_H
#define MQ_INTEGERS_H

#include <glib.h>
#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

static inline int32_t mq_load_int32(const uint8_t *bytes, bool little_endian)
{
    uint32_t word;

    memcpy(&word, bytes, sizeof word);
    return (int32_t)(little_endian ? GUINT32_FROM_LE(word) : GUINT32_FROM_BE(word));
}

/* Of up to eight bytes. */
static inline uint64_t mq_load_unsigned(const uint8_t *bytes, int size, bool little_endian)
{
    uint64_t value = 0;

    for (int i = 0; i < size; i++) {
        value = value << CHAR_BIT | bytes[little_endian ? size - 1 - i : i];
    }
    return value;
}

static inline void mq_store_unsigned(uint8_t *bytes, int size, uint64_t value, bool little_endian)
{
    for (int i = 0; i < size; i++, value >>= CHAR_BIT) {
        bytes[little_endian ? i : size - 1 - i] = (uint8_t)value;
    }
}

/* Eight bytes as they lie, for tests that look at all of them at once. */
static inline uint64_t mq_load_word(const uint8_t *bytes)
{
    uint64_t word;

    memcpy(&word, bytes, sizeof word);
    return word;
}

#endif
