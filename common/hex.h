/* Hex digits.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_HEX_H
#define MQ_HEX_H

#include <glib.h>
#include <stdint.h>

#define MQ_HEX_DIGITS "0123456789ABCDEFabcdef"

static inline int mq_hex_value(char digit)
{
    return (digit & 0xF) + (digit > '9' ? 9 : 0);
}

/* The byte of two characters that are hex digits. */
static inline uint8_t mq_hex_byte(char high, char low)
{
    return (uint8_t)(mq_hex_value(high) << 4 | mq_hex_value(low));
}

#endif
