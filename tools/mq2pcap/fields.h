/* The fields of the structures that mq2pcap puts together.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_FIELDS_H
#define MQ_FIELDS_H

#include "common/offsets.h"
#include <stddef.h>

/* Decodes pairs of hex digits, and returns the first character that it has not taken. */
const char *decode_hex(const char *text, uint8_t *bytes, size_t room, size_t *count);

void store_number(uint8_t *structure, mq_field_t field, int64_t number, bool little_endian);

/* Pads with blanks. A StrucId gets the structure's eye-catcher, whatever the text. */
void store_text(uint8_t *structure, mq_field_t field, const char *text);

/* From a decimal, from hex digits or from text. False if the value is none of these. */
bool store_field(uint8_t *structure, mq_field_t field, const char *value, bool is_hex,
                 bool little_endian);

#endif
