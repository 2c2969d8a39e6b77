/* Finds the offset and the hex groups in a line, without relying on columns.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "hex_line.h"

#include "common/hex.h"

#include <string.h>

#include <glib.h>

#define DUPLICATES " duplicate line(s) suppressed"
#define MASKS "*xX#?"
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
    size_t digits = strspn(word, MQ_HEX_DIGITS);

    return digits % 2 == 0 && ends_word(word + digits) ? digits / 2 : 0;
}

/* After a prefix, an offset must show itself by 0x, a plus or a colon. */
static bool parse_offset(const char *word, bool is_first, uint64_t *offset)
{
    bool marked = g_str_has_prefix(word, "0x") || *word == '+';
    const char *digits = word + (*word == '+' ? 1 : marked ? 2 : 0);
    size_t count = strspn(digits, MQ_HEX_DIGITS);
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
        line->bytes[line->count++] = mq_hex_byte(word[0], word[1]);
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

    /* Java gives the offset again, as "(      16) :". */
    word = *word == '(' && strstr(word, ") : ") ? strstr(word, ") : ") + strlen(") : ") : word;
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
    } else if (g_str_has_suffix(text, DUPLICATES)) {
        const char *count = text + strlen(text) - strlen(DUPLICATES);

        while (count > text && g_ascii_isdigit(count[-1])) {
            count--;
        }
        line = (hex_line_t){HEX_LINE_AGAIN,
                            .offset = MIN(g_ascii_strtoull(count, NULL, 10), UINT32_MAX)};
    } else if (*next_word(text) == '\0' && size > 0 && size <= MOST_BYTES_PER_LINE) {
        append_group(&line, text, size);
        line.kind = HEX_LINE_PLAIN;
        parse_offset(text, true, &line.offset);
    }
    for (const char *word = text; *word && line.kind == HEX_LINE_NONE; word = next_word(word)) {
        if (parse_offset(word, word == text, &line.offset) && !parse_fold(&line, next_word(word))) {
            line.decimal_offset = g_ascii_strtoull(word, NULL, 10);
            parse_groups(&line, next_word(word));
        }
    }
    return line;
}

bool unmask_bytes(char *text)
{
    bool found = false;
    size_t bytes = 0;

    for (text += strspn(text, " "); bytes < USUAL_BYTES_PER_LINE; text = (char *)next_word(text)) {
        size_t length = strspn(text, MQ_HEX_DIGITS MASKS);

        if (length == 0 || length % 2 != 0 || !ends_word(text + length)) {
            break;
        }
        for (size_t i = 0; i < length; i += 2, bytes++) {
            if (!g_ascii_isxdigit(text[i]) || !g_ascii_isxdigit(text[i + 1])) {
                text[i] = '2';
                text[i + 1] = 'A';
                found = true;
            }
        }
        if (g_str_has_prefix(text + length, "   ")) {
            break;
        }
    }
    return found;
}

bool is_ellipsis(const char *line)
{
    line += strspn(line, "[(< ");
    return g_str_has_prefix(line, "...") || g_str_has_prefix(line, "\xE2\x80\xA6") ||
           g_ascii_strncasecmp(line, "snip", strlen("snip")) == 0;
}
