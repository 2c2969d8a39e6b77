/* Finds the offset and the hex groups in a line, without relying on columns.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "hex_line.h"

#include <string.h>

#include <glib.h>

#define HEX_DIGITS G_CSET_DIGITS "ABCDEFabcdef"
#define SHORTEST_OFFSET 4
#define LONGEST_OFFSET 16
#define USUAL_BYTES_PER_LINE 16

static const char *next_word(const char *text)
{
    text += strcspn(text, " ");
    return text + strspn(text, " ");
}

static bool ends_word(const char *text)
{
    return *text == ' ' || *text == '\0';
}

/* The number of bytes in a word of hex digits; 0 if it is anything else. */
static size_t group_size(const char *word)
{
    size_t digits = strspn(word, HEX_DIGITS);

    return digits % 2 == 0 && ends_word(word + digits) ? digits / 2 : 0;
}

/* After a prefix, an offset must show itself by 0x or a colon. */
static bool parse_offset(const char *word, bool is_first, uint64_t *offset)
{
    bool marked = g_str_has_prefix(word, "0x");
    const char *digits = word + (marked ? 2 : 0);
    size_t count = strspn(digits, HEX_DIGITS);
    bool colon = digits[count] == ':';

    if (count < SHORTEST_OFFSET || count > LONGEST_OFFSET || !ends_word(digits + count + colon) ||
        !(is_first || marked || colon)) {
        return false;
    }
    *offset = g_ascii_strtoull(digits, NULL, 16);
    return true;
}

static void append_group(hex_line_t *line, const char *word, size_t size)
{
    for (size_t i = 0; i < size; i++, word += 2) {
        line->bytes[line->count++] =
            (uint8_t)(g_ascii_xdigit_value(word[0]) << 4 | g_ascii_xdigit_value(word[1]));
    }
}

/* Whether the letters and digits of a text are just those among the bytes. */
static bool is_text_of(const char *text, const uint8_t *bytes, size_t count)
{
    for (size_t i = 0; i <= count; i++) {
        while (*text && !g_ascii_isalnum(*text)) {
            text++;
        }
        if (i < count && g_ascii_isalnum(bytes[i]) && (uint8_t)*text++ != bytes[i]) {
            return false;
        }
    }
    return *text == '\0';
}

/* The text column may look like hex, so the groups end where the rest of the line is their text.
 * Failing that, they end with the line, or after 16 bytes. */
static void parse_groups(hex_line_t *line, const char *word)
{
    size_t confirmed = 0;
    size_t usual = 0;

    for (size_t size; (size = group_size(word)) > 0 && line->count + size <= MOST_BYTES_PER_LINE;) {
        append_group(line, word, size);
        word = next_word(word);
        usual = line->count <= USUAL_BYTES_PER_LINE ? line->count : usual;
        confirmed = *word && is_text_of(word, line->bytes, line->count) ? line->count : confirmed;
    }
    line->count = confirmed ? confirmed : *word ? usual : line->count;
    line->kind = line->count > 0 ? HEX_LINE_BYTES : HEX_LINE_NONE;
}

/* "0x7f3a10002350 to 0x7f3a1000237f suppressed, 3 lines same as above" */
static bool parse_fold(hex_line_t *line, const char *word)
{
    if (!g_str_has_prefix(word, "to ") || !strstr(word, "suppressed") ||
        !parse_offset(next_word(word), true, &line->offset)) {
        return false;
    }
    line->offset++;
    line->kind = HEX_LINE_FOLDED;
    return true;
}

hex_line_t parse_hex_line(const char *text)
{
    hex_line_t line = {.kind = HEX_LINE_NONE};
    size_t size = group_size(text);

    if (strcmp(text, "*") == 0) {
        line.kind = HEX_LINE_STAR;
    } else if (*next_word(text) == '\0' && size > 0 && size <= MOST_BYTES_PER_LINE) {
        append_group(&line, text, size);
        line.kind = HEX_LINE_PLAIN;
        parse_offset(text, true, &line.offset);
    }
    for (const char *word = text; *word && line.kind == HEX_LINE_NONE; word = next_word(word)) {
        if (parse_offset(word, word == text, &line.offset) && !parse_fold(&line, next_word(word))) {
            parse_groups(&line, next_word(word));
        }
    }
    return line;
}
