/* Converts with tables, and with ICU for most multibyte sets.
 *
 * epan's own conversions lack most of these sets, and do not tell where a byte is invalid.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "text/conversion.h"

#include <string.h>
#include <unicode/ucnv.h>

#include "common/integers.h"

#define EBCDIC_NEW_LINE 0x85

/* The output of a conversion, in a buffer that is large enough for any input of its length. */
typedef struct {
    char *next;
    int invalid_at;
} output_t;

static void put_character(output_t *out, gunichar character)
{
    if (character < 0x80) {
        *out->next++ = (char)character;
    } else {
        out->next += g_unichar_to_utf8(character, out->next);
    }
}

static void put_invalid(output_t *out, int offset)
{
    put_character(out, MQ_NO_CHARACTER);
    if (out->invalid_at == MQ_ALL_VALID) {
        out->invalid_at = offset;
    }
}

static void put_or_refuse(output_t *out, gunichar character, int offset)
{
    if (character == MQ_NO_CHARACTER) {
        put_invalid(out, offset);
    } else {
        put_character(out, character);
    }
}

static gunichar corrected(const mq_code_page_t *page, const char *start, const char *end,
                          gunichar character)
{
    bool shifts = page->family == MQ_FAMILY_EBCDIC_MIXED;
    uint32_t code = 0;

    for (; start < end; start++) {
        if (!shifts || (*start != MQ_SHIFT_OUT && *start != MQ_SHIFT_IN)) {
            code = code << CHAR_BIT | (uint8_t)*start;
        }
    }
    for (const mq_correction_t *row = page->corrections; row && row->code; row++) {
        if (row->code == code) {
            return row->character;
        }
    }
    return shifts && character == EBCDIC_NEW_LINE ? '\n' : character;
}

static void start_converter(const mq_charset_t *charset)
{
    static const char shift_out[] = {MQ_SHIFT_OUT};
    const char *in = shift_out;
    UChar unused;
    UChar *out = &unused;
    UErrorCode status = U_ZERO_ERROR;

    ucnv_resetToUnicode(charset->converter);
    if (charset->page->starts_shifted) {
        ucnv_toUnicode(charset->converter, &out, out + 1, &in, in + 1, NULL, false, &status);
    }
}

static void convert_with_icu(output_t *out, const uint8_t *bytes, int length,
                             const mq_charset_t *charset)
{
    const char *in = (const char *)bytes;
    const char *end = in + length;
    const char *full = out->next + (size_t)length * MQ_MOST_UTF8_PER_BYTE;

    start_converter(charset);
    while (out->next < full) {
        UErrorCode status = U_ZERO_ERROR;
        const char *start = in;
        UChar32 found = ucnv_getNextUChar(charset->converter, &in, end, &status);

        if (status == U_INDEX_OUTOFBOUNDS_ERROR || (U_FAILURE(status) && in == start)) {
            break;
        }
        gunichar character =
            corrected(charset->page, start, in, U_FAILURE(status) ? MQ_NO_CHARACTER : found);

        put_or_refuse(out, character, MIN((int)(start - (const char *)bytes), length - 1));
    }
}

static void convert_with_tables(output_t *out, const uint8_t *bytes, int length,
                                const mq_code_page_t *page)
{
    for (int i = 0; i < length; i++) {
        const uint16_t *row = page->doubles ? page->doubles[bytes[i]] : NULL;

        if (row && i + 1 < length && bytes[i + 1] >= MQ_FIRST_TRAIL_BYTE) {
            put_or_refuse(out, row[bytes[i + 1] - MQ_FIRST_TRAIL_BYTE], i);
            i++;
        } else {
            put_or_refuse(out, page->singles[bytes[i]], i);
        }
    }
}

static void convert_legacy(output_t *out, const uint8_t *bytes, int length,
                           const mq_charset_t *charset)
{
    if (charset->converter) {
        convert_with_icu(out, bytes, length, charset);
    } else {
        convert_with_tables(out, bytes, length, charset->page);
    }
}

static void convert_utf8(output_t *out, const uint8_t *bytes, int length)
{
    for (int i = 0; i < length; i++) {
        const char *start = (const char *)bytes + i;
        const char *end;

        g_utf8_validate(start, length - i, &end);
        memcpy(out->next, start, (size_t)(end - start));
        out->next += end - start;
        i += (int)(end - start);
        if (i < length && bytes[i] == 0) {
            put_character(out, 0);
        } else if (i < length) {
            put_invalid(out, i);
        }
    }
}

static gunichar utf16_unit(const uint8_t *bytes, bool little_endian)
{
    return (gunichar)mq_load_unsigned(bytes, 2, little_endian);
}

int mq_mark_length(const uint8_t *bytes, int length, mq_form_t form)
{
    if (form.charset->family == MQ_FAMILY_UTF8) {
        return length >= 3 && memcmp(bytes, MQ_UTF8_MARK, 3) == 0 ? 3 : 0;
    }
    gunichar unit =
        length >= 2 && form.charset->family == MQ_FAMILY_UTF16 ? utf16_unit(bytes, true) : 0;

    return unit == 0xFEFF || unit == 0xFFFE ? 2 : 0;
}

bool mq_is_little_utf16(const uint8_t *bytes, int length, mq_form_t form)
{
    if (mq_mark_length(bytes, length, form) > 0) {
        return *bytes == 0xFF;
    }
    return form.charset->page->order == MQ_ORDER_OF_ENCODING
               ? form.little_endian
               : form.charset->page->order == MQ_ALWAYS_LITTLE;
}

static void convert_utf16(output_t *out, const uint8_t *bytes, int length, mq_form_t form)
{
    int i = mq_mark_length(bytes, length, form);
    bool little_endian = mq_is_little_utf16(bytes, length, form);

    for (; i + 2 <= length; i += 2) {
        gunichar unit = utf16_unit(bytes + i, little_endian);
        gunichar next = i + 4 <= length ? utf16_unit(bytes + i + 2, little_endian) : 0;

        if ((unit & 0xF800) != 0xD800) {
            put_character(out, unit);
        } else if ((unit & 0xFC00) == 0xD800 && (next & 0xFC00) == 0xDC00) {
            put_character(out, 0x10000 + ((unit & 0x3FF) << 10 | (next & 0x3FF)));
            i += 2;
        } else {
            put_invalid(out, i);
        }
    }
    if (i < length) {
        put_invalid(out, i);
    }
}

mq_decoded_t mq_convert(char *text, const uint8_t *bytes, int length, mq_form_t form)
{
    output_t out = {text, MQ_ALL_VALID};

    if (form.charset->family == MQ_FAMILY_UTF8) {
        convert_utf8(&out, bytes, length);
    } else if (form.charset->family == MQ_FAMILY_UTF16) {
        convert_utf16(&out, bytes, length, form);
    } else {
        convert_legacy(&out, bytes, length, form.charset);
    }
    return (mq_decoded_t){text, (int)(out.next - text), out.invalid_at};
}
