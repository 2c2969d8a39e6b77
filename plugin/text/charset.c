/* Opens character sets, and reads text and padded fields in them.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "text/charset.h"

#include <string.h>
#include <unicode/ucnv.h>

#include "common/identify.h"

#define SYMBOL_FOR_NUL "\xE2\x90\x80"
#define RECENT_CCSIDS 64

static void examine_bytes(mq_charset_t *charset)
{
    charset->keeps_ascii = true;
    charset->total = charset->singles != NULL;
    for (int value = 0; value < MQ_BYTE_VALUES; value++) {
        char text[MQ_MOST_UTF8_PER_BYTE + MQ_LONGEST_UTF8] = "";
        mq_decoded_t out =
            mq_convert(text, &(uint8_t){(uint8_t)value}, 1, (mq_form_t){charset, 0, false});

        charset->total &= out.invalid_at == MQ_ALL_VALID;
        charset->keeps_ascii &= value >= 0x80 || (out.length == 1 && *text == value);
    }
}

/* The converter stops at an invalid byte, so that its place can be told. */
static UConverter *open_converter(const char *name)
{
    UErrorCode status = U_ZERO_ERROR;
    UConverter *converter = ucnv_open(name, &status);

    ucnv_setToUCallBack(converter, UCNV_TO_U_CALLBACK_STOP, NULL, NULL, NULL, &status);
    return converter;
}

/* NULL if the CCSID is unknown, or if this system's ICU lacks the set. */
static mq_charset_t *open_charset(int32_t ccsid)
{
    const mq_code_page_t *page = mq_code_page(ccsid);

    if (page == NULL) {
        return NULL;
    }
    mq_charset_t charset = {
        page, ccsid, page->family, false, page->icu == NULL, mq_single_bytes(page), {NULL}};

    if (page->icu && !charset.singles &&
        (charset.converters[0] = open_converter(page->icu)) == NULL) {
        return NULL;
    }
    if (page->family == MQ_FAMILY_UTF16) {
        charset.converters[1] = open_converter("UTF-16LE");
    } else if (page->icu) {
        examine_bytes(&charset);
    }
    return wmem_memdup(wmem_epan_scope(), &charset, sizeof charset);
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
    const gunichar2 *characters = form.charset->singles;

    if (characters == NULL && mq_is_ebcdic(form)) {
        characters = stand_in(true)->singles;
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

    if (length < (int)sizeof seen) {
        for (int i = 0; i < length; i++) {
            seen |= bytes[i];
        }
    } else {
        /* The last word may overlap the one before it. */
        seen = mq_load_word(bytes + length - sizeof seen);
        for (size_t i = 0; i < (size_t)length / sizeof seen; i++) {
            seen |= mq_load_word(bytes + i * sizeof seen);
        }
    }
    return (seen & UINT64_C(0x8080808080808080)) == 0;
}

mq_decoded_t mq_decode(wmem_allocator_t *pool, const uint8_t *bytes, int length, mq_form_t form)
{
    size_t size = (size_t)CLAMP(length, 0, INT_MAX);
    mq_decoded_t decoded = {NULL, (int)size, MQ_ALL_VALID};

    if (size > 0 && !(form.charset->keeps_ascii && mq_is_ascii(bytes, length))) {
        decoded = mq_convert(wmem_alloc(pool, size * MQ_MOST_UTF8_PER_BYTE + MQ_LONGEST_UTF8),
                             bytes, length, form);
    } else {
        decoded.text =
            memcpy(wmem_alloc(pool, size + 1), size > 0 ? bytes : (const uint8_t *)"", size);
    }
    decoded.text[decoded.length] = '\0';
    return decoded;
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
