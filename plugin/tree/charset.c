/* Converts with iconv, opened once for each CCSID, and with a table for single-byte sets.
 *
 * epan's own conversions lack most of these sets, and do not tell where a byte is invalid.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "tree/charset.h"

#include <errno.h>
#include <string.h>

#include "common/identify.h"

#define REPLACEMENT 0xFFFD
#define SYMBOL_FOR_NUL "\xE2\x90\x80"
#define BYTE_VALUES 256
#define MOST_UTF8_PER_BYTE 3
#define NO_CONVERTER ((GIConv)-1) /* NOLINT(performance-no-int-to-ptr): GLib's error value */

struct mq_charset {
    const char *name;
    int32_t ccsid;
    mq_family_t family;
    bool ready;
    bool total;
    bool keeps_ascii; /* ASCII text needs no conversion */
    GIConv converter;
    gunichar2 *characters; /* of a single-byte set */
};

static mq_charset_t charsets[] = {
#define CCSID(number, kind, iconv) {.name = (iconv), .ccsid = (number), .family = MQ_FAMILY_##kind},
#include "fields/ccsids.def"
#undef CCSID
};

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
    put_character(out, REPLACEMENT);
    if (out->invalid_at == MQ_ALL_VALID) {
        out->invalid_at = offset;
    }
}

static void convert_with_iconv(output_t *out, const uint8_t *bytes, int length,
                               const mq_charset_t *charset)
{
    char *in = (char *)bytes;
    size_t left = (size_t)length;
    size_t room = left * MOST_UTF8_PER_BYTE;
    size_t unit = charset->family == MQ_FAMILY_UTF32 ? sizeof(gunichar) : 1;

    while (g_iconv(charset->converter, &in, &left, &out->next, &room) == (size_t)-1 &&
           errno != E2BIG && left > 0 && room >= MOST_UTF8_PER_BYTE) {
        size_t skipped = MIN(unit, left);

        put_invalid(out, length - (int)left);
        room -= MOST_UTF8_PER_BYTE;
        in += skipped;
        left -= skipped;
    }
    /* Writes what the converter held back, and resets its shift state. */
    g_iconv(charset->converter, NULL, NULL, &out->next, &room);
}

static void tabulate(mq_charset_t *charset)
{
    charset->characters = wmem_alloc_array(wmem_epan_scope(), gunichar2, BYTE_VALUES);
    charset->total = true;
    for (int value = 0; value < BYTE_VALUES; value++) {
        char text[MOST_UTF8_PER_BYTE + 1] = "";
        output_t out = {text, MQ_ALL_VALID};
        uint8_t byte = (uint8_t)value;

        convert_with_iconv(&out, &byte, 1, charset);
        charset->characters[value] = (gunichar2)g_utf8_get_char(text);
        charset->total &= out.invalid_at == MQ_ALL_VALID;
    }
}

/* False if this system's iconv lacks the set. */
static bool prepare(mq_charset_t *charset)
{
    mq_family_t family = charset->family;

    if (!charset->ready) {
        charset->ready = true;
        charset->keeps_ascii = family == MQ_FAMILY_UTF8 || family == MQ_FAMILY_ASCII ||
                               family == MQ_FAMILY_ASCII_MIXED;
        if (family != MQ_FAMILY_UTF8 && family != MQ_FAMILY_UTF16) {
            charset->converter = g_iconv_open("UTF-8", charset->name);
        }
        if (charset->converter != NO_CONVERTER &&
            (family == MQ_FAMILY_ASCII || family == MQ_FAMILY_EBCDIC)) {
            tabulate(charset);
        }
    }
    return charset->converter != NO_CONVERTER;
}

static mq_charset_t *find_charset(int32_t ccsid)
{
    for (size_t i = 0; i < G_N_ELEMENTS(charsets); i++) {
        if (charsets[i].ccsid == ccsid) {
            return prepare(&charsets[i]) ? &charsets[i] : NULL;
        }
    }
    return NULL;
}

static mq_charset_t *stand_in(bool ebcdic)
{
    mq_charset_t *charset = ebcdic ? find_charset(MQ_CCSID_EBCDIC) : NULL;

    return charset ? charset : find_charset(MQ_CCSID_UTF8);
}

mq_form_t mq_form(int32_t ccsid, bool little_endian)
{
    mq_charset_t *charset = find_charset(ccsid);

    return (mq_form_t){charset ? charset : stand_in(false), ccsid, little_endian};
}

mq_form_t mq_form_in_family(mq_form_t form, bool ebcdic)
{
    bool wide = mq_family(form) == MQ_FAMILY_UTF16 || mq_family(form) == MQ_FAMILY_UTF32;

    if (wide || mq_is_ebcdic(form) != ebcdic) {
        bool known = mq_is_known(form);

        form.charset = stand_in(ebcdic);
        form.ccsid = known ? form.charset->ccsid : form.ccsid;
    }
    return form;
}

bool mq_is_known(mq_form_t form)
{
    return form.charset->ccsid == form.ccsid;
}

mq_family_t mq_family(mq_form_t form)
{
    return form.charset->family;
}

bool mq_is_ebcdic(mq_form_t form)
{
    return mq_family(form) == MQ_FAMILY_EBCDIC || mq_family(form) == MQ_FAMILY_EBCDIC_MIXED;
}

bool mq_is_total(mq_form_t form)
{
    return form.charset->total;
}

bool mq_keeps_ascii(mq_form_t form)
{
    return form.charset->keeps_ascii;
}

char mq_as_ascii(uint8_t byte, mq_form_t form)
{
    const gunichar2 *characters = form.charset->characters;

    if (characters == NULL && mq_is_ebcdic(form)) {
        characters = stand_in(true)->characters;
    }
    gunichar2 character = characters ? characters[byte] : byte;

    return (char)(character < 0x80 ? character : 0);
}

bool mq_is_ascii(const uint8_t *bytes, int length)
{
    uint64_t seen = 0;
    int i = 0;

    for (uint64_t word; i + (int)sizeof word <= length; i += sizeof word) {
        memcpy(&word, bytes + i, sizeof word);
        seen |= word;
    }
    for (; i < length; i++) {
        seen |= bytes[i];
    }
    return (seen & UINT64_C(0x8080808080808080)) == 0;
}

static void convert_with_table(output_t *out, const uint8_t *bytes, int length,
                               const gunichar2 *characters)
{
    for (int i = 0; i < length; i++) {
        if (characters[bytes[i]] == REPLACEMENT) {
            put_invalid(out, i);
        } else {
            put_character(out, characters[bytes[i]]);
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
    return little_endian ? bytes[1] << 8 | bytes[0] : bytes[0] << 8 | bytes[1];
}

static void convert_utf16(output_t *out, const uint8_t *bytes, int length, bool little_endian)
{
    int i = 0;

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

static void convert(output_t *out, const uint8_t *bytes, int length, mq_form_t form)
{
    if (form.charset->characters) {
        convert_with_table(out, bytes, length, form.charset->characters);
    } else if (mq_family(form) == MQ_FAMILY_UTF8) {
        convert_utf8(out, bytes, length);
    } else if (mq_family(form) == MQ_FAMILY_UTF16) {
        convert_utf16(out, bytes, length, form.little_endian);
    } else {
        convert_with_iconv(out, bytes, length, form.charset);
    }
}

mq_decoded_t mq_decode(wmem_allocator_t *pool, const uint8_t *bytes, int length, mq_form_t form)
{
    bool plain = length == 0 || (form.charset->keeps_ascii && mq_is_ascii(bytes, length));
    char *text = wmem_alloc(pool, (size_t)length * (plain ? 1 : MOST_UTF8_PER_BYTE) + 1);
    output_t out = {text, MQ_ALL_VALID};

    if (!plain) {
        convert(&out, bytes, length, form);
    } else if (length > 0) {
        memcpy(text, bytes, (size_t)length);
        out.next += length;
    }
    *out.next = '\0';
    return (mq_decoded_t){text, (int)(out.next - text), out.invalid_at};
}

static int length_before_nul(const uint8_t *bytes, int length, mq_form_t form)
{
    int unit = mq_family(form) == MQ_FAMILY_UTF16 ? 2 : mq_family(form) == MQ_FAMILY_UTF32 ? 4 : 1;

    if (unit == 1) {
        const uint8_t *nul = length > 0 ? memchr(bytes, 0, (size_t)length) : NULL;

        return nul ? (int)(nul - bytes) : length;
    }
    for (int i = 0; i + unit <= length; i += unit) {
        if (memcmp(bytes + i, "\0\0\0\0", (size_t)unit) == 0) {
            return i;
        }
    }
    return length;
}

static int length_before_blanks(const char *text, int length)
{
    static const char blanks[] = "        ";
    const int run = sizeof blanks - 1;

    while (length >= run && memcmp(text + length - run, blanks, run) == 0) {
        length -= run;
    }
    while (length > 0 && text[length - 1] == ' ') {
        length--;
    }
    return length;
}

bool mq_copy_plain_field(char *text, const uint8_t *bytes, int length, mq_form_t form)
{
    if (!form.charset->keeps_ascii) {
        return false;
    }
    length = length_before_blanks((const char *)bytes, length);
    for (int i = 0; i < length; i++) {
        text[i] = (char)bytes[i];
        if (bytes[i] == 0 || bytes[i] >= 0x80) {
            return false;
        }
    }
    text[length] = '\0';
    return true;
}

mq_decoded_t mq_decode_field(wmem_allocator_t *pool, const uint8_t *bytes, int length,
                             mq_form_t form)
{
    mq_decoded_t field = mq_decode(pool, bytes, length_before_nul(bytes, length, form), form);

    field.length = length_before_blanks(field.text, field.length);
    field.text[field.length] = '\0';
    return field;
}

bool mq_is_surely_valid(const uint8_t *bytes, int length, mq_form_t form)
{
    return form.charset->total || (form.charset->keeps_ascii && mq_is_ascii(bytes, length));
}

int mq_first_invalid(wmem_allocator_t *pool, const uint8_t *bytes, int length, mq_form_t form)
{
    if (mq_is_surely_valid(bytes, length, form)) {
        return MQ_ALL_VALID;
    }
    mq_decoded_t decoded = mq_decode(pool, bytes, length, form);

    wmem_free(pool, decoded.text);
    return decoded.invalid_at;
}

const char *mq_without_nuls(wmem_allocator_t *pool, const mq_decoded_t *decoded)
{
    const char *end = decoded->text + decoded->length;

    while (end > decoded->text && end[-1] == '\0') {
        end--;
    }
    if (memchr(decoded->text, 0, (size_t)(end - decoded->text)) == NULL) {
        return decoded->text;
    }
    wmem_strbuf_t *text = wmem_strbuf_new(pool, "");

    for (const char *piece = decoded->text; piece < end; piece += strlen(piece) + 1) {
        wmem_strbuf_append(text, piece == decoded->text ? "" : SYMBOL_FOR_NUL);
        wmem_strbuf_append(text, piece);
    }
    return wmem_strbuf_finalize(text);
}
