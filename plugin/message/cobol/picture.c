/* Parses pictures.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "message/cobol/picture.h"

#include <string.h>

#define LONGEST_NUMBER 127
#define DIGITS_IN_A_GROUP 3

/* The symbols with their repetitions written out, as far as a number could need them. */
typedef struct {
    char symbols[LONGEST_NUMBER + 1];
    int64_t count;
    bool seen[CHAR_MAX + 1];
} expansion_t;

static bool expand(const char *text, expansion_t *expansion)
{
    while (*text) {
        char symbol = g_ascii_toupper(*text++);
        int64_t times = 1;
        char *end;

        if (!strchr("AXNGU9SVPZ*+-$.,/0BCRDE", symbol)) {
            return false;
        }
        if (*text == '(') {
            times = g_ascii_strtoll(text + 1, &end, 10);
            if (*end != ')' || times < 1 || times > MQ_LARGEST_RECORD) {
                return false;
            }
            text = end + 1;
        }
        for (int64_t i = expansion->count; i < MIN(expansion->count + times, LONGEST_NUMBER); i++) {
            expansion->symbols[i] = symbol;
        }
        expansion->count += times;
        expansion->seen[(int)symbol] = true;
    }
    return expansion->count > 0 && expansion->count <= MQ_LARGEST_RECORD;
}

static bool has_any(const expansion_t *expansion, const char *symbols)
{
    while (*symbols && !expansion->seen[(int)*symbols]) {
        symbols++;
    }
    return *symbols != '\0';
}

/* A copybook does not say DECIMAL-POINT IS COMMA, but a comma that separates no thousands does. */
static const char *point_of(const char *symbols)
{
    const char *period = strrchr(symbols, '.');
    const char *comma = strrchr(symbols, ',');

    if (strchr(symbols, 'V')) {
        return strchr(symbols, 'V');
    }
    if (comma && comma == strchr(symbols, ',') &&
        (period ? period < comma
                : strspn(comma + 1, "9Z*+-$") != DIGITS_IN_A_GROUP &&
                      strspn(comma + 1, "9Z*") != DIGITS_IN_A_GROUP)) {
        return comma;
    }
    return period == strchr(symbols, '.') ? period : NULL;
}

/* A sign or a currency symbol that is repeated floats, and stands for digits after its first. */
static char role_of(const char *symbols, const char *at)
{
    if (*at == '9' || *at == 'Z' || *at == '*') {
        return *at == '9' ? '9' : 'Z';
    }
    if (strchr("+-$", *at)) {
        return strchr(symbols, *at) < at ? 'Z' : *at == '$' ? ' ' : '-';
    }
    return *at == 'C' || *at == 'D' ? 'C' : ' ';
}

static bool describe_number(wmem_allocator_t *pool, const char *symbols, mq_picture_t *picture)
{
    const char *point = point_of(symbols);
    char *roles = wmem_alloc0(pool, strlen(symbols) + 1);
    bool in_fraction = false;

    for (const char *at = symbols; *at; at++) {
        char role = role_of(symbols, at);
        bool is_digit = role == '9' || role == 'Z';

        in_fraction |= at == point || (*at == 'P' && picture->digits == 0);
        picture->scale += in_fraction ? is_digit || *at == 'P' : -(*at == 'P');
        picture->digits += is_digit;
        if (!strchr("SVP", *at)) {
            roles[picture->positions++] = role;
        }
    }
    picture->symbols = roles;
    picture->is_signed = strpbrk(symbols, "S+-CD") != NULL;
    return picture->digits > 0 && picture->digits <= MQ_MOST_DIGITS &&
           ABS(picture->scale) <= MQ_MOST_DIGITS && !strchr(symbols + 1, 'S') &&
           strchr(symbols, 'V') == strrchr(symbols, 'V');
}

bool mq_parse_picture(wmem_allocator_t *pool, const char *text, mq_picture_t *picture)
{
    expansion_t expansion = {0};

    *picture = (mq_picture_t){0};
    if (!expand(text, &expansion)) {
        return false;
    }
    /* With E it is a floating-point number in characters, which reads well as it is. */
    if (has_any(&expansion, "AXNGUE")) {
        picture->category = MQ_PICTURE_TEXT;
        picture->positions = (int)expansion.count - expansion.seen['V'];
        picture->wide = expansion.seen['G']   ? 'G'
                        : expansion.seen['N'] ? 'N'
                        : expansion.seen['U'] ? 'U'
                                              : '\0';
        return !has_any(&expansion, "SPZ*$CRD");
    }
    picture->category = has_any(&expansion, "Z*+-$.,/0BCD") ? MQ_PICTURE_EDITED : MQ_PICTURE_NUMBER;
    return expansion.count <= LONGEST_NUMBER && describe_number(pool, expansion.symbols, picture);
}
