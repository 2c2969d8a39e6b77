/* Cuts lines into words. Nothing in a file says which form it has, so both are tried, and the one
 * in which more entries start as they should is taken.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "message/cobol/words.h"

#include <string.h>

#include "message/cobol/source.h"

#define INDICATOR_COLUMN 6 /* counted from 0, as is */
#define RIGHT_MARGIN 72
#define MOST_COUNT_DIGITS 9
#define HIGHEST_LEVEL 88

typedef struct {
    mq_loader_t loader; /* its error counts only if this form is taken */
    mq_where_t where;
    wmem_array_t *words;
    bool is_fixed;
    bool has_margin;
    wmem_strbuf_t *pending; /* a line that the next may continue */
    int pending_line;
    int room; /* from the end of that line to the margin */
    char open_quote;
    int good_until; /* the first line that is wrong in this form */
} reading_t;

int mq_word_as_count(const mq_cobol_word_t *word)
{
    size_t digits = word->kind == MQ_COBOL_WORD ? strspn(word->text, G_CSET_DIGITS) : 0;

    return digits > 0 && digits <= MOST_COUNT_DIGITS && word->text[digits] == '\0'
               ? (int)g_ascii_strtoll(word->text, NULL, 10)
               : -1;
}

static const mq_cobol_word_t *last_word(const reading_t *reading)
{
    static const mq_cobol_word_t start = {MQ_COBOL_PERIOD, "", {0}};
    unsigned count = wmem_array_get_count(reading->words);

    return count ? wmem_array_index(reading->words, count - 1) : &start;
}

static bool is_for_the_listing(const mq_cobol_word_t *word)
{
    return mq_is_word(word, "EJECT") || mq_is_word(word, "SKIP1") || mq_is_word(word, "SKIP2") ||
           mq_is_word(word, "SKIP3");
}

static void add_word(reading_t *reading, mq_word_kind_t kind, const char *text)
{
    mq_cobol_word_t word = {kind, text, {reading->where.file, reading->pending_line}};
    bool starts_entry = last_word(reading)->kind == MQ_COBOL_PERIOD;
    int level = mq_word_as_count(&word);

    if (is_for_the_listing(&word) || (starts_entry && kind == MQ_COBOL_PERIOD)) {
        return;
    }
    if (starts_entry && kind != MQ_COBOL_END && !mq_is_word(&word, "COPY") &&
        (level < 1 || level > HIGHEST_LEVEL || strlen(text) > 2)) {
        reading->good_until = MIN(reading->good_until, word.where.line);
    }
    wmem_array_append_one(reading->words, word);
}

static void fail(reading_t *reading, int line, const char *cause)
{
    reading->good_until = MIN(reading->good_until, line);
    mq_refuse(&reading->loader, (mq_where_t){reading->where.file, line}, "%s", cause);
}

static const char *read_literal(reading_t *reading, const char *at, mq_word_kind_t kind)
{
    wmem_strbuf_t *text = wmem_strbuf_new(reading->loader.pool, "");
    char quote = *at++;

    for (; *at && (*at != quote || *++at == quote); at++) {
        wmem_strbuf_append_c(text, *at);
    }
    add_word(reading, kind, wmem_strbuf_finalize(text));
    return at;
}

static const char *read_pseudo_text(reading_t *reading, const char *at)
{
    const char *end = strstr(at + 2, "==");

    if (end == NULL) {
        fail(reading, reading->pending_line, "the text after == does not end on its line");
        return "";
    }
    add_word(reading, MQ_COBOL_PSEUDO,
             g_strstrip(wmem_strndup(reading->loader.pool, at + 2, (size_t)(end - at - 2))));
    return end + 2;
}

/* Punctuation ends a word only before a blank, as pictures and numbers have it inside. */
static const char *read_word(reading_t *reading, const char *at)
{
    size_t length = strcspn(at, " '\"");
    bool has_punctuation = strchr(".,;", at[length - 1]) != NULL;

    if (length > has_punctuation) {
        add_word(reading, MQ_COBOL_WORD,
                 wmem_strndup(reading->loader.pool, at, length - has_punctuation));
    }
    if (at[length - 1] == '.') {
        add_word(reading, MQ_COBOL_PERIOD, ".");
    }
    return at + length;
}

static void read_pending(reading_t *reading)
{
    const char *at = wmem_strbuf_get_str(reading->pending);

    if (reading->open_quote) {
        fail(reading, reading->pending_line, "a literal has no closing quote");
    }
    while (*(at += strspn(at, " "))) {
        size_t prefix = strspn(at, "XxNnGgZz");

        if (prefix <= 2 && (at[prefix] == '"' || at[prefix] == '\'')) {
            bool is_hex = prefix > 0 && g_ascii_toupper(at[prefix - 1]) == 'X';

            at = read_literal(reading, at + prefix, is_hex ? MQ_COBOL_HEX : MQ_COBOL_TEXT);
        } else {
            at =
                g_str_has_prefix(at, "==") ? read_pseudo_text(reading, at) : read_word(reading, at);
        }
    }
    wmem_strbuf_truncate(reading->pending, 0);
    reading->open_quote = 0;
}

/* Appends code up to a comment, and keeps track of whether a literal is open. */
static void append_code(reading_t *reading, const char *code, const char *end)
{
    for (; code < end && (reading->open_quote || !g_str_has_prefix(code, "*>")); code++) {
        if (*code == reading->open_quote) {
            reading->open_quote = 0;
        } else if (!reading->open_quote && (*code == '"' || *code == '\'')) {
            reading->open_quote = *code;
        }
        wmem_strbuf_append_c(reading->pending, *code);
    }
}

/* A continued literal has blanks up to the margin, and goes on after a quote. */
static void continue_line(reading_t *reading, const char *code, const char *end)
{
    const char *pending = wmem_strbuf_get_str(reading->pending);
    size_t length = wmem_strbuf_get_len(reading->pending);

    while (!reading->open_quote && length > 0 && pending[length - 1] == ' ') {
        wmem_strbuf_truncate(reading->pending, --length);
    }
    if (reading->open_quote && *code == reading->open_quote) {
        wmem_strbuf_append_printf(reading->pending, "%*s", reading->room, "");
        code++;
    }
    append_code(reading, code, end);
}

static const char *column_of(const char *line, int column)
{
    for (; column > 0 && *line; column--) {
        line = g_utf8_next_char(line);
    }
    return line;
}

/* A line may start with an asterisk that belongs to a picture. */
static bool is_comment(const reading_t *reading, const char *code)
{
    const char *pending = wmem_strbuf_get_str(reading->pending);
    bool awaits_picture = g_regex_match_simple("\\bPIC(TURE)?( +IS)? *$",
                                               *code == '*' ? pending : "", G_REGEX_CASELESS, 0);

    return (*code == '*' && !awaits_picture) || g_str_has_prefix(code, ">>");
}

static void read_line(reading_t *reading, const char *line)
{
    const char *indicator = reading->is_fixed ? column_of(line, INDICATOR_COLUMN) : " ";
    const char *code = reading->is_fixed ? column_of(indicator, 1) : line;
    const char *end = reading->has_margin ? column_of(line, RIGHT_MARGIN) : line + strlen(line);

    code += strspn(code, " ");
    if (*indicator ? !strchr(" -*/$Dd", *indicator) : strchr(line, '.') != NULL) {
        fail(reading, reading->where.line, "column 7 has none of the indicators of fixed form");
    }
    if (code >= end || !strchr(" -", *indicator) || is_comment(reading, code)) {
        return;
    }
    if (*indicator == '-') {
        continue_line(reading, code, end);
    } else {
        read_pending(reading);
        reading->pending_line = reading->where.line;
        append_code(reading, code, end);
    }
    reading->room = MAX(RIGHT_MARGIN - (int)g_utf8_strlen(line, end - line), 0);
}

/* Beyond column 72 there are remarks and numbers, unless an entry ends there. */
static bool has_margin(char *const *lines)
{
    for (; *lines; lines++) {
        const char *margin = column_of(*lines, RIGHT_MARGIN);
        const char *last = margin;

        if (*margin == '\0' || !g_str_has_suffix(margin, ".") ||
            !strchr(" -", *column_of(*lines, INDICATOR_COLUMN)) || strstr(*lines, "*>")) {
            continue;
        }
        while (last > *lines && *--last == ' ') {
        }
        if (*last != '.' || (last + 1 == margin && g_ascii_isdigit(*margin))) {
            return false;
        }
    }
    return true;
}

static reading_t read_as(const mq_loader_t *loader, const char *path, char *const *lines,
                         bool is_fixed)
{
    reading_t reading = {.loader = *loader,
                         .where = {path, 0},
                         .words = wmem_array_new(loader->pool, sizeof(mq_cobol_word_t)),
                         .is_fixed = is_fixed,
                         .has_margin = is_fixed && has_margin(lines),
                         .pending = wmem_strbuf_new(loader->pool, ""),
                         .good_until = INT_MAX};

    for (; *lines; lines++) {
        reading.where.line++;
        read_line(&reading, *lines);
    }
    read_pending(&reading);
    if (last_word(&reading)->kind != MQ_COBOL_PERIOD) {
        fail(&reading, reading.pending_line, "the last entry does not end with a period");
    }
    add_word(&reading, MQ_COBOL_END, "the end");
    return reading;
}

const mq_cobol_word_t *mq_read_words(mq_loader_t *loader, const char *path)
{
    char **lines = mq_read_source(loader, path);

    if (lines == NULL) {
        return NULL;
    }
    reading_t best = read_as(loader, path, lines, true);

    if (best.good_until != INT_MAX) {
        reading_t free_form = read_as(loader, path, lines, false);

        best = free_form.good_until >= best.good_until ? free_form : best;
    }
    *loader = best.loader;
    return loader->error ? NULL : wmem_array_get_raw(best.words);
}
