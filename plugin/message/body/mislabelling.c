/* Finds text that is not what its CCSID says. Each check asks for more evidence than ordinary text
 * in any script could give by chance, as a false warning is worse than none.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "message/body/mislabelling.h"

#include "common/code_page.h"
#include "tree/expert.h"
#include "tree/item.h"

#define SHORTEST 8 /* characters of plain text that count as evidence */
#define DIFFERENT_CHARACTERS 5
#define LOST_IN_A_ROW 3
#define CCSID_LATIN_1 819
#define CCSID_WINDOWS 1252
#define CCSID_US_EBCDIC 37
#define ASCII_SUBSTITUTE 0x1A
#define EBCDIC_SUBSTITUTE 0x3F
#define REPLACEMENT "\xEF\xBF\xBD"

typedef struct {
    const char *what; /* NULL if the check found nothing */
    const char *reading;
} verdict_t;

#define NOTHING ((verdict_t){NULL, NULL})

static mq_bytes_t part_of(mq_bytes_t bytes, int start, int end)
{
    return (mq_bytes_t){bytes.data + start, end - start};
}

static const char *read_as(mq_span_t body, mq_bytes_t bytes, mq_form_t form)
{
    mq_decoded_t text = mq_decode(body.pdu->pool, bytes.data, bytes.length, form);

    return mq_without_nuls(body.pdu->pool, &text);
}

static mq_form_t plain_form(bool is_ebcdic)
{
    return mq_form(is_ebcdic ? CCSID_US_EBCDIC : MQ_CCSID_UTF8, false);
}

/* How many bytes at the start are printable ASCII characters, in ASCII or in EBCDIC. */
static int plain_length(mq_bytes_t bytes, bool is_ebcdic)
{
    mq_form_t forms[] = {plain_form(is_ebcdic),
                         mq_form(is_ebcdic ? MQ_CCSID_EBCDIC : MQ_CCSID_UTF8, false)};
    int length = 0;

    for (; length < bytes.length; length++) {
        uint8_t byte = bytes.data[length];
        char character =
            mq_as_ascii(byte, forms[0]) ? mq_as_ascii(byte, forms[0]) : mq_as_ascii(byte, forms[1]);

        if (!g_ascii_isprint(character) && !g_ascii_isspace(character) &&
            !(is_ebcdic && byte == 0x15)) {
            break;
        }
    }
    return length;
}

static int count_in(mq_bytes_t bytes, uint8_t least, uint8_t most)
{
    int count = 0;

    for (int i = 0; i < bytes.length; i++) {
        count += bytes.data[i] >= least && bytes.data[i] <= most;
    }
    return count;
}

static bool is_varied(mq_bytes_t bytes, uint8_t least)
{
    bool seen[MQ_BYTE_VALUES] = {false};
    int count = 0;

    for (int i = 0; i < bytes.length && count < DIFFERENT_CHARACTERS; i++) {
        count += bytes.data[i] >= least && !seen[bytes.data[i]];
        seen[bytes.data[i]] = true;
    }
    return count == DIFFERENT_CHARACTERS;
}

static bool is_latin(mq_form_t form)
{
    const uint16_t *characters = mq_single_bytes(mq_code_page(form.ccsid));

    return characters && characters[0xC1] == 0xC1 && characters[0xE9] == 0xE9;
}

/* Cyrillic, Greek and double-byte text have the bytes of EBCDIC's letters too, but not its blanks.
 */
static bool is_ebcdic_under(mq_span_t body, mq_bytes_t bytes, mq_form_t label)
{
    return bytes.length >= SHORTEST && plain_length(bytes, true) == bytes.length &&
           is_varied(bytes, 0x80) &&
           (is_latin(label) ||
            mq_first_invalid(body.pdu->pool, bytes.data, bytes.length, label) != MQ_ALL_VALID ||
            (mq_family(label) == MQ_FAMILY_ASCII &&
             count_in(bytes, mq_ebcdic(' '), mq_ebcdic(' ')) >= 2));
}

/* Hebrew or Greek in EBCDIC has the bytes of ASCII's letters too, but not its blanks and digits. */
static bool is_ascii_under_ebcdic(mq_bytes_t bytes)
{
    return bytes.length >= SHORTEST && plain_length(bytes, false) == bytes.length &&
           is_varied(bytes, 0) && count_in(bytes, ' ', '>') - count_in(bytes, '%', '%') >= 2;
}

static bool is_other_family(mq_span_t body, mq_bytes_t bytes)
{
    return mq_is_ebcdic(body.form) ? is_ascii_under_ebcdic(bytes)
                                   : is_ebcdic_under(body, bytes, body.form);
}

static const char *family_name(bool is_ebcdic)
{
    return is_ebcdic ? "EBCDIC" : "ASCII";
}

static verdict_t check_family(mq_span_t body, mq_bytes_t bytes)
{
    bool is_ebcdic = mq_is_ebcdic(body.form);

    if (is_other_family(body, bytes)) {
        return (verdict_t){wmem_strconcat(body.pdu->pool, "is ", family_name(!is_ebcdic), NULL),
                           read_as(body, bytes, plain_form(!is_ebcdic))};
    }
    for (int first = 0; first < 2; first++) {
        int split = plain_length(bytes, first);
        mq_bytes_t parts[] = {part_of(bytes, 0, split), part_of(bytes, split, bytes.length)};

        if (MIN(parts[0].length, parts[1].length) >= SHORTEST &&
            plain_length(parts[1], !first) == parts[1].length &&
            is_other_family(body, parts[first == is_ebcdic])) {
            return (verdict_t){
                wmem_strdup_printf(body.pdu->pool,
                                   "has %d bytes of %s, and is %s from that offset on", split,
                                   family_name(first), family_name(!first)),
                wmem_strconcat(body.pdu->pool, read_as(body, parts[0], plain_form(first)),
                               read_as(body, parts[1], plain_form(!first)), NULL)};
        }
    }
    return NOTHING;
}

/* The bytes that the text had if it was read as Latin-1 or Windows-1252; none if it cannot have
 * been. */
static mq_bytes_t as_latin_1(mq_span_t body, mq_bytes_t utf8)
{
    const uint16_t *windows = mq_single_bytes(mq_code_page(CCSID_WINDOWS));
    uint8_t *bytes = wmem_alloc(body.pdu->pool, (size_t)utf8.length);
    int length = 0;

    for (const char *at = (const char *)utf8.data; at < (const char *)utf8.data + utf8.length;
         at = g_utf8_next_char(at)) {
        uint32_t character = g_utf8_get_char(at);

        for (uint32_t byte = 0x80; character > UINT8_MAX && windows && byte < 0xA0; byte++) {
            character = windows[byte] == character ? byte : character;
        }
        if (character > UINT8_MAX) {
            return (mq_bytes_t){bytes, 0};
        }
        bytes[length++] = (uint8_t)character;
    }
    return (mq_bytes_t){bytes, length};
}

/* One pair could be a capital with an accent before a sign, but not in the middle of a word. */
static bool was_utf8(mq_bytes_t bytes)
{
    const uint8_t *pair = memchr(bytes.data, 0xC3, (size_t)bytes.length);

    return g_utf8_validate((const char *)bytes.data, bytes.length, NULL) &&
           (count_in(bytes, 0xC2, 0xC5) + count_in(bytes, 0xCE, 0xDB) +
                    count_in(bytes, 0xE0, 0xF4) >=
                3 ||
            (pair && ((pair > bytes.data && g_ascii_islower(pair[-1])) ||
                      (pair + 2 < bytes.data + bytes.length && g_ascii_islower(pair[2])))));
}

static verdict_t check_second_encoding(mq_span_t body, mq_bytes_t bytes)
{
    if (mq_family(body.form) != MQ_FAMILY_UTF8 ||
        !g_utf8_validate((const char *)bytes.data, bytes.length, NULL)) {
        return NOTHING;
    }
    mq_bytes_t before = as_latin_1(body, bytes);

    if (is_ebcdic_under(body, before, mq_form(CCSID_LATIN_1, false))) {
        return (verdict_t){"is EBCDIC that was taken for Latin-1 and encoded again",
                           read_as(body, before, plain_form(true))};
    }
    return was_utf8(before) ? (verdict_t){"is UTF-8 that was taken for Latin-1 and encoded again",
                                          read_as(body, before, plain_form(false))}
                            : NOTHING;
}

/* Chinese has a few characters with a zero byte, but not so many different ones. */
static bool is_ascii_in_utf16(mq_bytes_t bytes, bool is_little)
{
    bool seen[MQ_BYTE_VALUES] = {false};
    int plain = 0;
    int different = 0;

    for (int i = 0; i + 1 < bytes.length; i += 2) {
        uint8_t low = bytes.data[i + !is_little];

        if (bytes.data[i + is_little] == 0 && (g_ascii_isprint(low) || g_ascii_isspace(low))) {
            plain++;
            different += !seen[low];
            seen[low] = true;
        }
    }
    return different >= DIFFERENT_CHARACTERS && plain >= SHORTEST &&
           plain >= bytes.length / 2 - bytes.length / 10;
}

static verdict_t check_utf16(mq_span_t body, mq_bytes_t bytes)
{
    bool is_labelled = mq_family(body.form) == MQ_FAMILY_UTF16;
    bool is_little = is_labelled && mq_is_little_utf16(bytes.data, bytes.length, body.form);

    for (int order = 0; order < 2 && bytes.length % 2 == 0; order++) {
        bool has_mark = mq_family(body.form) == MQ_FAMILY_UTF8 &&
                        mq_load_unsigned(bytes.data, 2, order) == 0xFEFF;

        if (!(is_labelled && order == is_little) && (has_mark || is_ascii_in_utf16(bytes, order))) {
            return (verdict_t){order ? "is little-endian UTF-16" : "is big-endian UTF-16",
                               read_as(body, bytes, mq_form(MQ_CCSID_UTF16, order))};
        }
    }
    return NOTHING;
}

static verdict_t check_write_utf(mq_span_t body, mq_bytes_t bytes)
{
    mq_bytes_t text = part_of(bytes, 2, bytes.length);

    return *bytes.data < '\t' && mq_load_unsigned(bytes.data, 2, false) == (uint64_t)text.length &&
                   g_utf8_validate((const char *)text.data, text.length, NULL)
               ? (verdict_t){"starts with the two bytes of length that Java's writeUTF adds: use "
                             "writeString",
                             read_as(body, text, plain_form(false))}
               : NOTHING;
}

static verdict_t check_lost_characters(mq_span_t body, mq_bytes_t bytes)
{
    uint8_t substitute = mq_is_ebcdic(body.form) ? EBCDIC_SUBSTITUTE : ASCII_SUBSTITUTE;
    const uint8_t run[LOST_IN_A_ROW] = {substitute, substitute, substitute};
    const char *replacements = REPLACEMENT REPLACEMENT;
    const uint8_t *found = ws_memmem(bytes.data, (size_t)bytes.length, run, sizeof run);

    if (found == NULL && mq_family(body.form) == MQ_FAMILY_UTF8) {
        found = ws_memmem(bytes.data, (size_t)bytes.length, replacements, strlen(replacements));
    }
    return found ? (verdict_t){wmem_strdup_printf(body.pdu->pool,
                                                  "has a run of substitution characters at offset "
                                                  "%d: an earlier conversion has lost that text",
                                                  (int)(found - bytes.data)),
                               NULL}
                 : NOTHING;
}

/* Nearly all bodies are printable ASCII under a label that allows it. */
static bool is_surely_right(mq_span_t body, mq_bytes_t bytes)
{
    return mq_keeps_ascii(body.form) && MIN(bytes.data[0], bytes.data[1]) >= '\t' &&
           mq_is_ascii(bytes.data, bytes.length) &&
           !memchr(bytes.data, ASCII_SUBSTITUTE, (size_t)bytes.length);
}

bool mq_check_label(mq_span_t body)
{
    static verdict_t (*const checks[])(mq_span_t, mq_bytes_t) = {
        check_utf16, check_write_utf, check_family, check_second_encoding, check_lost_characters};
    mq_bytes_t bytes = mq_bytes(body);
    verdict_t verdict = NOTHING;

    if (bytes.length < MQ_WORD || is_surely_right(body, bytes) || !mq_is_known(body.form) ||
        body.pdu->is_lossy || mq_family(body.form) == MQ_FAMILY_UTF32) {
        return false;
    }
    size_t count = mq_family(body.form) == MQ_FAMILY_UTF16 ? 1 : G_N_ELEMENTS(checks);

    for (size_t i = 0; i < count && verdict.what == NULL; i++) {
        verdict = checks[i](body, bytes);
    }
    if (verdict.what) {
        mq_expert(body, NULL, MQ_EXPERT_mislabelled, "The body is labelled CCSID %d%s, but it %s",
                  body.form.ccsid,
                  count > 1                                                 ? ""
                  : mq_is_little_utf16(bytes.data, bytes.length, body.form) ? ", little-endian"
                                                                            : ", big-endian",
                  verdict.what);
    }
    if (verdict.reading) {
        mq_add_string(mq_nowhere(body), MQBODY_Reading, verdict.reading);
    }
    return verdict.what != NULL;
}
