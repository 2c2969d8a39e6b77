/* Writes values into the bytes of a structure.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "fields.h"

#include <string.h>

#include "common/hex.h"
#include "common/integers.h"

void store_number(uint8_t *structure, mq_field_t field, int64_t number, bool little_endian)
{
    mq_store_unsigned(structure + mq_place(field).offset, MQ_WORD, (uint64_t)number, little_endian);
}

const char *decode_hex(const char *text, uint8_t *bytes, size_t room, size_t *count)
{
    for (*count = 0; *count < room && g_ascii_isxdigit(text[0]) && g_ascii_isxdigit(text[1]);
         text += 2) {
        bytes[(*count)++] = mq_hex_byte(text[0], text[1]);
    }
    return text;
}

void store_text(uint8_t *structure, mq_field_t field, const char *text)
{
    mq_place_t place = mq_place(field);
    mq_field_t id = mq_rows[field].structure;

    text = field == MQ_STRUCID_OF(id) ? mq_rows[id].eye_catcher : text;
    memset(structure + place.offset, ' ', place.size);
    for (size_t i = 0; i < place.size && text[i]; i++) {
        structure[place.offset + i] = (uint8_t)text[i];
    }
}

bool store_field(uint8_t *structure, mq_field_t field, const char *value, bool is_hex,
                 bool little_endian)
{
    mq_place_t place = mq_place(field);
    size_t count;
    char *end;

    if (is_hex || mq_rows[field].kind == MQ_KIND_BYTES) {
        value = decode_hex(value, structure + place.offset, place.size, &count);
        return value[strspn(value, " \t")] == '\0';
    }
    if (mq_rows[field].kind == MQ_KIND_TEXT) {
        store_text(structure, field, value);
        return true;
    }
    int64_t number = g_ascii_strtoll(value, &end, 10);

    store_number(structure, field, number, little_endian);
    return end != value && end[strspn(end, " \t")] == '\0' && number >= INT32_MIN &&
           number <= UINT32_MAX;
}
