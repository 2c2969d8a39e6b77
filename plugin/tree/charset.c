/* Converts with tables, and with ICU for most multibyte sets.
 *
 * epan's own conversions lack most of these sets, and do not tell where a byte is invalid.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "tree/charset.h"

#include <string.h>
#include <unicode/ucnv.h>

#include "common/identify.h"

#define SYMBOL_FOR_NUL "\xE2\x90\x80"
#define MOST_UTF8_PER_BYTE 3
#define LONGEST_UTF8 4
#define SHIFT_OUT 0x0E
#define SHIFT_IN 0x0F
#define EBCDIC_NEW_LINE 0x85
#define RECENT_CCSIDS 64

struct mq_charset {
    const mq_code_page_t *page;
    int32_t ccsid;
    mq_family_t family;
    bool total;
    bool keeps_ascii; /* ASCII text needs no conversion */
    UConverter *converter;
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
        if (!shifts || (*start != SHIFT_OUT && *start != SHIFT_IN)) {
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
    static const char shift_out[] = {SHIFT_OUT};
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
    const char *full = out->next + (size_t)length * MOST_UTF8_PER_BYTE;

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

static void survey(mq_charset_t *charset)
{
    charset->keeps_ascii = true;
    charset->total = charset->converter == NULL;
    for (int value = 0; value < MQ_BYTE_VALUES; value++) {
        char text[MOST_UTF8_PER_BYTE + LONGEST_UTF8] = "";
        output_t out = {text, MQ_ALL_VALID};

        convert_legacy(&out, &(uint8_t){(uint8_t)value}, 1, charset);
        charset->total &= out.invalid_at == MQ_ALL_VALID;
        charset->keeps_ascii &= value >= 0x80 || (out.next == text + 1 && *text == value);
    }
}

/* NULL if the CCSID is unknown, or if this system's ICU lacks the set. */
static mq_charset_t *open_charset(int32_t ccsid)
{
    const mq_code_page_t *page = mq_code_page(ccsid);
    UErrorCode status = U_ZERO_ERROR;
    UConverter *converter = page && page->icu ? ucnv_open(page->icu, &status) : NULL;

    if (page == NULL || U_FAILURE(status)) {
        return NULL;
    }
    mq_charset_t *charset = wmem_new(wmem_epan_scope(), mq_charset_t);

    *charset =
        (mq_charset_t){page, ccsid, page->family, false, page->family == MQ_FAMILY_UTF8, converter};
    if (converter) {
        ucnv_setToUCallBack(converter, UCNV_TO_U_CALLBACK_STOP, NULL, NULL, NULL, &status);
    }
    if (converter || page->singles) {
        survey(charset);
    }
    return charset;
}

static mq_charset_t *find_charset(int32_t ccsid)
{
    static wmem_map_t *opened;
    static mq_charset_t *recent[RECENT_CCSIDS];
    mq_charset_t **slot = &recent[(uint32_t)ccsid % RECENT_CCSIDS];

    if (*slot && (*slot)->ccsid == ccsid) {
        return *slot;
    }
    opened = opened ? opened : wmem_map_new(wmem_epan_scope(), g_int_hash, g_int_equal);
    mq_charset_t *charset = wmem_map_lookup(opened, &ccsid);

    if (charset == NULL && (charset = open_charset(ccsid)) != NULL) {
        wmem_map_insert(opened, &charset->ccsid, charset);
    }
    *slot = charset ? charset : *slot;
    return charset;
}

static mq_charset_t *stand_in(bool ebcdic)
{
    return find_charset(ebcdic ? MQ_CCSID_EBCDIC : MQ_CCSID_UTF8);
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

int mq_unit_of(mq_form_t form)
{
    return mq_family(form) == MQ_FAMILY_UTF16 ? 2 : mq_family(form) == MQ_FAMILY_UTF32 ? 4 : 1;
}

bool mq_is_ebcdic(mq_form_t form)
{
    return mq_is_ebcdic_family(mq_family(form));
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
    const gunichar2 *characters = form.charset->page->singles;

    if (characters == NULL && mq_is_ebcdic(form)) {
        characters = stand_in(true)->page->singles;
    }
    gunichar2 character = characters ? characters[byte] : byte;

    return (char)(character < 0x80 ? character : 0);
}

uint8_t mq_byte_for(char character, mq_form_t form)
{
    uint8_t byte = 0;

    while (byte < UINT8_MAX && mq_as_ascii(byte, form) != character) {
        byte++;
    }
    return byte;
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

int mq_mark_length(const uint8_t *bytes, int length, mq_form_t form)
{
    if (mq_family(form) == MQ_FAMILY_UTF8) {
        return length >= 3 && memcmp(bytes, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    }
    gunichar unit = length >= 2 && mq_family(form) == MQ_FAMILY_UTF16 ? utf16_unit(bytes, true) : 0;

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

static void convert(output_t *out, const uint8_t *bytes, int length, mq_form_t form)
{
    if (mq_family(form) == MQ_FAMILY_UTF8) {
        convert_utf8(out, bytes, length);
    } else if (mq_family(form) == MQ_FAMILY_UTF16) {
        convert_utf16(out, bytes, length, form);
    } else {
        convert_legacy(out, bytes, length, form.charset);
    }
}

mq_decoded_t mq_decode(wmem_allocator_t *pool, const uint8_t *bytes, int length, mq_form_t form)
{
    size_t size = (size_t)MAX(length, 0);
    bool plain = size == 0 || (form.charset->keeps_ascii && mq_is_ascii(bytes, length));
    char *text = wmem_alloc(pool, plain ? size + 1 : size * MOST_UTF8_PER_BYTE + LONGEST_UTF8);
    output_t out = {text, MQ_ALL_VALID};

    if (!plain) {
        convert(&out, bytes, length, form);
    } else if (size > 0) {
        memcpy(text, bytes, size);
        out.next += size;
    }
    *out.next = '\0';
    return (mq_decoded_t){text, (int)(out.next - text), out.invalid_at};
}

static int length_before_nul(const uint8_t *bytes, int length, mq_form_t form)
{
    int unit = mq_unit_of(form);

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

char *mq_show_nuls(wmem_allocator_t *pool, const mq_decoded_t *decoded)
{
    if (memchr(decoded->text, 0, (size_t)decoded->length) == NULL) {
        return decoded->text;
    }
    wmem_strbuf_t *text = wmem_strbuf_new(pool, "");

    for (const char *piece = decoded->text; piece <= decoded->text + decoded->length;
         piece += strlen(piece) + 1) {
        wmem_strbuf_append(text, piece == decoded->text ? "" : SYMBOL_FOR_NUL);
        wmem_strbuf_append(text, piece);
    }
    return wmem_strbuf_finalize(text);
}

const char *mq_without_nuls(wmem_allocator_t *pool, const mq_decoded_t *decoded)
{
    mq_decoded_t trimmed = *decoded;

    while (trimmed.length > 0 && trimmed.text[trimmed.length - 1] == '\0') {
        trimmed.length--;
    }
    return mq_show_nuls(pool, &trimmed);
}
