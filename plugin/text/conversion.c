/* Converts with ICU, and checks UTF-8 with GLib.
 *
 * epan's own conversions lack most of these sets, and do not tell where a byte is invalid.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "text/conversion.h"

#include <string.h>
#include <unicode/ucnv.h>

#include "common/integers.h"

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

static void convert_single_bytes(output_t *out, const uint8_t *bytes, int length,
                                 const uint16_t *characters)
{
    for (int i = 0; i < length; i++) {
        if (characters[bytes[i]] == MQ_NO_CHARACTER) {
            put_invalid(out, i);
        } else {
            put_character(out, characters[bytes[i]]);
        }
    }
}

/* Returns whether IBM's client reads the bytes otherwise than ICU has. */
static bool correct(const mq_code_page_t *page, const char *start, const char *end,
                    gunichar *character)
{
    gunichar found = *character;
    uint32_t code = 0;

    for (; start < end; start++) {
        if (page->family != MQ_FAMILY_EBCDIC_MIXED ||
            (*start != MQ_SHIFT_OUT && *start != MQ_SHIFT_IN)) {
            code = code << CHAR_BIT | (uint8_t)*start;
        }
    }
    *character = mq_corrected(page, code, found);
    return *character != found;
}

static void start_converter(UConverter *converter, const mq_code_page_t *page)
{
    static const char shift_out[] = {MQ_SHIFT_OUT};
    const char *in = shift_out;
    UChar unused;
    UChar *out = &unused;
    UErrorCode status = U_ZERO_ERROR;

    ucnv_resetToUnicode(converter);
    if (page->starts_shifted) {
        ucnv_toUnicode(converter, &out, out + 1, &in, in + 1, NULL, false, &status);
    }
}

static bool is_corrected_alone(const mq_code_page_t *page, uint8_t byte)
{
    return page->family == MQ_FAMILY_ASCII_MIXED && byte >= 0x80 &&
           mq_corrected(page, byte, MQ_NO_CHARACTER) != MQ_NO_CHARACTER;
}

/* A byte that ICU refuses may start a pair that only the corrections have, and one that starts a
 * pair for ICU may stand alone. */
static void convert_with_icu(output_t *out, const uint8_t *bytes, int length, mq_form_t form)
{
    const mq_code_page_t *page = form.charset->page;
    bool is_utf16 = page->family == MQ_FAMILY_UTF16;
    UConverter *converter =
        form.charset->converters[is_utf16 && mq_is_little_utf16(bytes, length, form)];
    const char *in = (const char *)bytes + mq_mark_length(bytes, length, form);
    const char *end = (const char *)bytes + length;
    const char *full = out->next + (size_t)length * MQ_MOST_UTF8_PER_BYTE;

    start_converter(converter, page);
    while (out->next < full) {
        UErrorCode status = U_ZERO_ERROR;
        const char *start = in;
        gunichar character = (gunichar)ucnv_getNextUChar(converter, &in, end, &status);

        if (status == U_INDEX_OUTOFBOUNDS_ERROR || (U_FAILURE(status) && in == start)) {
            break;
        }
        character = U_FAILURE(status) ? MQ_NO_CHARACTER : character;
        if (in > start + 1 && is_corrected_alone(page, (uint8_t)*start)) {
            in = start + 1;
        }
        if (correct(page, start, in, &character) || U_SUCCESS(status)) {
            put_character(out, character);
        } else if (in == start + 1 && in < end && *start &&
                   correct(page, start, in + 1, &character)) {
            put_character(out, character);
            in++;
        } else {
            put_invalid(out, MIN((int)(start - (const char *)bytes), length - 1));
        }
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

mq_decoded_t mq_convert(char *text, const uint8_t *bytes, int length, mq_form_t form)
{
    output_t out = {text, MQ_ALL_VALID};

    if (form.charset->family == MQ_FAMILY_UTF8) {
        convert_utf8(&out, bytes, length);
    } else if (form.charset->singles) {
        convert_single_bytes(&out, bytes, length, form.charset->singles);
    } else {
        convert_with_icu(&out, bytes, length, form);
    }
    return (mq_decoded_t){text, (int)(out.next - text), out.invalid_at};
}
