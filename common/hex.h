/* Hex digits.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_HEX_H
#define MQ_HEX_H

#include <glib.h>
#include <stdint.h>

#define MQ_HEX_DIGITS "0123456789ABCDEFabcdef"

/* The byte of two characters that are hex digits. */
static inline uint8_t mq_hex_byte(char high, char low)
{
    return (uint8_t)(g_ascii_xdigit_value(high) << 4 | g_ascii_xdigit_value(low));
}

#endif
