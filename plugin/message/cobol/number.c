/* Zoned, packed, binary, edited and floating-point numbers.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "message/cobol/number.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "fields/constants.h"

#define MOST_POSITIONS 128
#define EXPONENT_BIAS 64 /* of System/390, whose exponent is of 16 */

typedef struct {
    char digits[MOST_POSITIONS + 1];
    int count;
    bool is_negative;
} decimal_t;

static const char *text_of(wmem_allocator_t *pool, const decimal_t *number, int scale)
{
    const char *digits = number->digits + strspn(number->digits, "0");
    int count = (int)strlen(digits);
    wmem_strbuf_t *text = wmem_strbuf_new(pool, number->is_negative && count > 0 ? "-" : "");

    /* The places are powers of ten, from that of the first digit down to that of the last. */
    for (int place = count ? MAX(count - scale - 1, 0) : 0; place >= MIN(-scale, 0); place--) {
        int index = count - 1 - (place + scale);

        wmem_strbuf_append(text, place == -1 ? "." : "");
        wmem_strbuf_append_c(text, index >= 0 && index < count ? digits[index] : '0');
    }
    return wmem_strbuf_finalize(text);
}

static bool add_digit(decimal_t *number, int digit)
{
    number->digits[number->count++] = (char)('0' + digit);
    return digit >= 0 && digit <= 9;
}

static bool take_sign(decimal_t *number, int nibble)
{
    number->is_negative = nibble == 0xB || nibble == 0xD;
    return nibble > 9;
}

static bool read_packed(decimal_t *number, mq_bytes_t bytes, bool reversed)
{
    bool valid = true;

    *number = (decimal_t){0};
    for (int i = 0; i < bytes.length; i++) {
        uint8_t byte = bytes.data[reversed ? bytes.length - 1 - i : i];

        valid &= add_digit(number, byte >> 4);
        valid &= (i + 1 < bytes.length ? add_digit : take_sign)(number, byte & 0xF);
    }
    return valid;
}

static void read_binary(decimal_t *number, const mq_item_t *item, mq_span_t span)
{
    uint64_t value =
        mq_load_unsigned(mq_bytes(span).data, mq_captured(span), span.form.little_endian);
    uint64_t sign = UINT64_C(1) << (item->size * CHAR_BIT - 1);

    number->is_negative = item->picture.is_signed && value & sign;
    g_snprintf(number->digits, sizeof number->digits, "%" PRIu64,
               number->is_negative ? 2 * sign - value : value);
}

/* The characters of a number in ASCII, with a question mark for any other. */
static void spell(char *text, const mq_item_t *item, mq_span_t span)
{
    int width = item->usage == MQ_USAGE_NATIONAL ? 2 : 1;

    while (mq_captured(span) >= width) {
        uint64_t code =
            mq_load_unsigned(mq_bytes(mq_take(&span, width)).data, width, span.form.little_endian);
        char character = width == 1 ? mq_as_ascii((uint8_t)code, span.form) : (char)code;

        *text++ = character && (width == 1 || code <= CHAR_MAX) ? character : '?';
    }
    *text = '\0';
}

/* Conversion from EBCDIC leaves letters, and compilers on ASCII systems write p to y. */
static char without_overpunch(decimal_t *number, char character)
{
    static const char punched[] = "{ABCDEFGHI}JKLMNOPQRpqrstuvwxy";
    const char *found = strchr(punched, character);

    number->is_negative = found && found - punched >= 10;
    return found ? (char)('0' + (found - punched) % 10) : character;
}

static bool read_zoned(decimal_t *number, const mq_item_t *item, mq_span_t span, char *text)
{
    int sign = item->sign_leads ? 0 : (int)strlen(text) - 1;
    bool valid = true;

    if (item->sign_is_separate) {
        number->is_negative = text[sign] == '-';
        valid = text[sign] == '-' || text[sign] == '+';
    } else if (item->picture.is_signed && item->usage == MQ_USAGE_DISPLAY &&
               mq_is_ebcdic(span.form)) {
        uint8_t byte = mq_bytes(span).data[sign];

        valid = take_sign(number, byte >> 4);
        text[sign] = (char)('0' + (byte & 0xF));
    } else if (item->picture.is_signed) {
        text[sign] = without_overpunch(number, text[sign]);
    }
    /* Programs often leave blanks in place of leading zeros, and arithmetic takes them for zeros.
     */
    char *digits = text + (item->sign_is_separate && item->sign_leads);
    size_t blanks = strspn(digits, " ");

    memset(digits, '0', g_ascii_isdigit(digits[blanks]) ? blanks : 0);
    for (int i = 0; text[i]; i++) {
        valid &= (item->sign_is_separate && i == sign) || add_digit(number, text[i] - '0');
    }
    return valid;
}

/* A floating sign may stand anywhere before the first digit, also in place of a comma. */
static bool read_edited(decimal_t *number, const char *symbols, const char *text)
{
    bool has_digits = false;
    bool is_zero = text[strspn(text, " *.,")] == '\0';

    for (; *symbols; symbols++, text++) {
        bool is_digit = g_ascii_isdigit(*text);

        if (*symbols == '9' || *symbols == 'Z') {
            if (!is_digit && !is_zero &&
                (has_digits || *symbols == '9' || g_ascii_isalpha(*text))) {
                return false;
            }
            add_digit(number, is_digit ? *text - '0' : 0);
            has_digits |= is_digit;
        }
        number->is_negative |= *text == '-' || (*symbols == 'C' && g_ascii_isalpha(*text));
    }
    return true;
}

/* A number that was moved in as text starts at the left, and has blanks after it. */
static bool read_left_justified(decimal_t *number, const mq_picture_t *picture, const char *text)
{
    *number = (decimal_t){.is_negative = *text == '-'};
    text += *text == '-' || *text == '+';
    for (; g_ascii_isdigit(*text); text++) {
        add_digit(number, *text - '0');
    }
    if (number->count == 0 || number->count + MAX(picture->scale, 0) > picture->digits ||
        picture->scale < 0) {
        return false;
    }
    bool has_point = *text == '.' || *text == ',';

    text += has_point;
    for (int i = 0; i < picture->scale; i++) {
        add_digit(number, has_point && g_ascii_isdigit(*text) ? *text++ - '0' : 0);
    }
    return text[strspn(text, " ")] == '\0';
}

static bool read_characters(decimal_t *number, const mq_item_t *item, mq_span_t span)
{
    char text[MOST_POSITIONS + 1] = "";

    spell(text, item, span);
    if (item->picture.category == MQ_PICTURE_EDITED) {
        return read_edited(number, item->picture.symbols, text) ||
               read_left_justified(number, &item->picture, text);
    }
    return (item->is_blank_when_zero && text[strspn(text, " ")] == '\0') ||
           read_zoned(number, item, span, text);
}

static double hexadecimal_float(uint64_t bits, int size)
{
    int fraction_bits = (size - 1) * CHAR_BIT;
    int exponent = (int)(bits >> fraction_bits & 0x7F) - EXPONENT_BIAS;
    double value =
        ldexp((double)(bits & ((UINT64_C(1) << fraction_bits) - 1)), 4 * exponent - fraction_bits);

    return bits >> fraction_bits & 0x80 ? -value : value;
}

static double ieee_float(uint64_t bits, int size)
{
    union {
        uint64_t bits;
        double value;
    } wide = {bits};
    union {
        uint32_t bits;
        float value;
    } narrow = {(uint32_t)bits};

    return size == sizeof(double) ? wide.value : narrow.value;
}

/* The fewest digits that give the same value back. */
static const char *shortest(wmem_allocator_t *pool, double value, bool is_single)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];

    for (int digits = is_single ? FLT_DIG : DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        double back = g_ascii_strtod(
            g_ascii_formatd(text, sizeof text, wmem_strdup_printf(pool, "%%.%dg", digits), value),
            NULL);

        if (is_single ? (float)back == (float)value : back == value) {
            break;
        }
    }
    return wmem_strdup(pool, text);
}

static const char *read_float(mq_span_t span, int32_t encoding)
{
    int32_t kind = encoding & MQENC_FLOAT_MASK;
    int size = mq_left(span);
    bool is_ieee = kind == MQENC_FLOAT_IEEE_NORMAL || kind == MQENC_FLOAT_IEEE_REVERSED;
    uint64_t bits = mq_load_unsigned(mq_bytes(span).data, size, kind == MQENC_FLOAT_IEEE_REVERSED);
    double value = is_ieee ? ieee_float(bits, size) : hexadecimal_float(bits, size);

    return (is_ieee || kind == MQENC_FLOAT_S390) && isfinite(value)
               ? shortest(span.pdu->pool, value, is_ieee && size == sizeof(float))
               : NULL;
}

const char *mq_read_number(const mq_item_t *item, mq_span_t span, int32_t encoding)
{
    decimal_t number = {0};
    bool valid = true;

    if (mq_is_float(item)) {
        return read_float(span, encoding);
    }
    if (item->usage == MQ_USAGE_PACKED) {
        /* Compilers for x86 do not reverse packed numbers, though its Encoding says so. The sign
         * is at one end only, so the bytes tell. */
        valid = ((encoding & MQENC_DECIMAL_MASK) == MQENC_DECIMAL_REVERSED &&
                 read_packed(&number, mq_bytes(span), true)) ||
                read_packed(&number, mq_bytes(span), false);
    } else if (item->usage >= MQ_USAGE_BINARY) {
        read_binary(&number, item, span);
    } else {
        valid = read_characters(&number, item, span);
    }
    return valid ? text_of(span.pdu->pool, &number, item->picture.scale) : NULL;
}

const char *mq_number_literal(wmem_allocator_t *pool, const char *literal)
{
    decimal_t number = {.is_negative = *literal == '-'};
    const char *point = strpbrk(literal, ".,");

    /* A floating-point literal is only ever an initial value. */
    for (const char *at = literal + (*literal == '-' || *literal == '+');
         *at && g_ascii_toupper(*at) != 'E'; at++) {
        if (at != point && (number.count == MOST_POSITIONS || !add_digit(&number, *at - '0'))) {
            return NULL;
        }
    }
    return number.count ? text_of(pool, &number, point ? (int)strspn(point + 1, G_CSET_DIGITS) : 0)
                        : NULL;
}

static int compare_magnitudes(const char *left, const char *right)
{
    int order = (int)strcspn(left, ".") - (int)strcspn(right, ".");

    while (order == 0 && (*left || *right)) {
        left += *left == '.';
        right += *right == '.';
        order = (*left ? *left++ : '0') - (*right ? *right++ : '0');
    }
    return order;
}

int mq_compare_numbers(const char *left, const char *right)
{
    if (strchr(left, 'e')) {
        double difference = g_ascii_strtod(left, NULL) - g_ascii_strtod(right, NULL);

        return (difference > 0) - (difference < 0);
    }
    if ((*left == '-') != (*right == '-')) {
        return *left == '-' ? -1 : 1;
    }
    return *left == '-' ? compare_magnitudes(right + 1, left + 1) : compare_magnitudes(left, right);
}
