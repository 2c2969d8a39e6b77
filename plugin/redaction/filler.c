/* Filler that is valid where it stands.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "redaction/filler.h"

#include <string.h>

#define SAMPLE_LENGTH 16

uint8_t *mq_place_in_copy(const mq_copy_t *copy, mq_span_t span)
{
    mq_bytes_t bytes = mq_bytes(span);
    uintptr_t offset = (uintptr_t)bytes.data - (uintptr_t)copy->original.data;

    return offset < (uintptr_t)copy->original.length &&
                   bytes.length <= copy->original.length - (int)offset
               ? copy->data + offset
               : NULL;
}

mq_span_t mq_before_nul(mq_span_t span)
{
    mq_bytes_t bytes = mq_bytes(span);
    int unit = mq_unit_of(span.form);
    int count = 0;

    if (unit == 1) {
        const uint8_t *nul = memchr(bytes.data, '\0', (size_t)bytes.length);

        return mq_first(span, nul ? (int)(nul - bytes.data) : bytes.length);
    }
    while (count < bytes.length / unit && mq_character_at(span, count) != '\0') {
        count++;
    }
    return mq_first(span, count * unit);
}

mq_span_t mq_without_padding(mq_span_t span)
{
    mq_bytes_t bytes = mq_bytes(mq_before_nul(span));
    int unit = mq_unit_of(span.form);
    uint8_t blank = mq_blank_of(span.form);
    int count = bytes.length / unit;

    while (count > 0 &&
           (unit == 1 ? bytes.data[count - 1] == blank : mq_character_at(span, count - 1) == ' ')) {
        count--;
    }
    return mq_first(span, count * unit);
}

void mq_copy_as_is(const mq_copy_t *copy, mq_span_t span)
{
    uint8_t *place = mq_place_in_copy(copy, span);

    if (place) {
        memcpy(place, mq_bytes(span).data, (size_t)mq_captured(span));
    }
}

/* Writes a character so many times, from an index on. */
static void put(const mq_copy_t *copy, mq_span_t span, int index, char character, int count)
{
    uint8_t *place = mq_place_in_copy(copy, span);
    size_t unit = (size_t)mq_unit_of(span.form);
    uint8_t byte = (uint8_t)character;
    int low = mq_low_byte_of(span);

    if (place == NULL || index < 0) {
        return;
    }
    count = MIN(count, mq_count_units(span) - index);
    byte = mq_is_ebcdic(span.form) ? mq_byte_for(character, span.form) : byte;
    memset(place + index * unit, unit == 1 ? byte : 0, MAX(count, 0) * unit);
    for (int i = 0; unit > 1 && i < count; i++) {
        place[(index + i) * unit + low] = byte;
    }
}

static void write_at(const mq_copy_t *copy, mq_span_t span, int index, const char *text)
{
    for (; *text && index < mq_count_units(span); text++) {
        put(copy, span, index++, *text, 1);
    }
}

void mq_write_text(const mq_copy_t *copy, mq_span_t span, const char *text)
{
    write_at(copy, span, 0, text);
}

void mq_fill(const mq_copy_t *copy, mq_span_t span, char character)
{
    mq_bytes_t bytes = mq_bytes(span);

    put(copy, span, 0, character, mq_count_units(span));
    mq_copy_as_is(copy, mq_first(span, mq_mark_length(bytes.data, bytes.length, span.form)));
}

void mq_fill_sparing(const mq_copy_t *copy, mq_span_t span, const char *spared)
{
    const uint8_t *bytes = mq_bytes(span).data;
    bool is_plain = mq_keeps_ascii(span.form);

    mq_fill(copy, span, MQ_FILLER);
    for (int i = 0, count = mq_count_units(span); i < count; i++) {
        if (is_plain && g_ascii_isalnum(bytes[i])) {
            continue;
        }
        char character = mq_character_at(span, i);

        if (strchr(spared, character)) {
            put(copy, span, i, character, 1);
        }
    }
}

void mq_fill_body(const mq_copy_t *copy, mq_span_t body)
{
    static const struct {
        const char *sign; /* that the body starts with */
        const char *start;
        const char *end;
        char filler;
    } shapes[] = {
        {"<map", "<map>", "</map>", ' '}, {"<stream", "<stream>", "</stream>", ' '},
        {"<", "<x>", "</x>", MQ_FILLER},  {"{\"", "{\"x\":\"", "\"}", MQ_FILLER},
        {"", "", "", MQ_FILLER},
    };
    char sample[SAMPLE_LENGTH + 1] = "";
    size_t shape = 0;
    bool is_text = true;

    for (int i = 0; i < MIN(mq_count_units(body), SAMPLE_LENGTH); i++) {
        sample[i] = mq_character_at(body, i);
        is_text &= !g_ascii_iscntrl(sample[i]) || g_ascii_isspace(sample[i]);
    }
    while (!g_str_has_prefix(sample, shapes[shape].sign) ||
           strlen(shapes[shape].start) + strlen(shapes[shape].end) > (size_t)mq_count_units(body)) {
        shape++;
    }
    mq_fill(copy, body, is_text ? shapes[shape].filler : '\0');
    write_at(copy, body, 0, shapes[shape].start);
    write_at(copy, body, mq_count_units(body) - (int)strlen(shapes[shape].end), shapes[shape].end);
}
