/* The folder scanner. A tag with children is a group; one with text or nothing is an element.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "message/properties/scanner.h"

enum { SPACE = 1, ENDS_NAME = 2, PLAIN = 4 };

static uint8_t classes[256];

static void classify_characters(void)
{
    for (int c = 1; c < (int)sizeof classes; c++) {
        classes[c] = (strchr(" \t\r\n", c) ? SPACE | ENDS_NAME : 0) |
                     (strchr("<>/=", c) ? ENDS_NAME : 0) |
                     (g_ascii_isalnum(c) || c == '_' ? PLAIN : 0);
    }
}

static mq_range_t between(int start, int end)
{
    return (mq_range_t){start, end - start};
}

static int skip_spaces(const mq_scanner_t *scanner, int at, int end)
{
    while (at < end && classes[(uint8_t)scanner->text[at]] & SPACE) {
        at++;
    }
    return at;
}

static int skip_plain(const mq_scanner_t *scanner, int at)
{
    const uint8_t *text = (const uint8_t *)scanner->text;
    size_t next = (size_t)at;

    while (next < (size_t)scanner->length && classes[text[next]] == PLAIN) {
        next++;
    }
    return (int)next;
}

static int skip_name(const mq_scanner_t *scanner, int at, int end)
{
    while (at < end && !(classes[(uint8_t)scanner->text[at]] & ENDS_NAME)) {
        at++;
    }
    return at;
}

/* The offset of a character, or the end of the text. */
static int find(const mq_scanner_t *scanner, int at, char character)
{
    const char *found = memchr(scanner->text + at, character, (size_t)(scanner->length - at));

    return found ? (int)(found - scanner->text) : scanner->length;
}

static char peek(const mq_scanner_t *scanner, int at)
{
    return (char)(at < scanner->length ? scanner->text[at] : '\0');
}

/* If the end tag of that name is at an offset, where it ends; else 0. */
static inline int after_end_tag(const mq_scanner_t *scanner, int at, mq_range_t name)
{
    int end = at + 2 + name.length;

    if (end >= scanner->length || scanner->text[at + 1] != '/' ||
        memcmp(scanner->text + at + 2, scanner->text + name.offset, (size_t)name.length) != 0) {
        return 0;
    }
    if (scanner->text[end] == '>') {
        return end + 1;
    }
    end = skip_spaces(scanner, end, scanner->length);
    return peek(scanner, end) == '>' ? end + 1 : 0;
}

/* How many open tags the end tag at an offset closes. */
static int tags_closed(const mq_scanner_t *scanner, int at)
{
    for (int depth = scanner->depth; depth > 0; depth--) {
        if (after_end_tag(scanner, at, scanner->open[depth - 1])) {
            return scanner->depth - depth + 1;
        }
    }
    return 0;
}

static int after_tag(const mq_scanner_t *scanner, int at)
{
    return MIN(find(scanner, at, '>') + 1, scanner->length);
}

static mq_token_t junk(mq_scanner_t *scanner, int end, const char *problem)
{
    mq_token_t token = {MQ_TOKEN_JUNK, between(scanner->at, end), .problem = problem};

    scanner->at = end;
    return token;
}

static mq_token_t close_one(mq_scanner_t *scanner)
{
    scanner->closing--;
    scanner->depth--;
    return (mq_token_t){.kind = MQ_TOKEN_CLOSE, .whole = {scanner->at, 0}};
}

static mq_token_t scan_end_tag(mq_scanner_t *scanner)
{
    int end = scanner->depth > 0
                  ? after_end_tag(scanner, scanner->at, scanner->open[scanner->depth - 1])
                  : 0;

    scanner->closing = end ? 1 : tags_closed(scanner, scanner->at);
    if (end) {
        scanner->at = end;
        return close_one(scanner);
    }
    return junk(scanner, after_tag(scanner, scanner->at),
                scanner->closing ? "an end tag is missing before this one"
                                 : "an end tag matches no start tag");
}

/* Where the start tag's attributes end: at its '>', if all is well. */
static int skip_attributes(const mq_scanner_t *scanner, int at)
{
    for (char c; at < scanner->length && (c = scanner->text[at]) != '>' && c != '<'; at++) {
        if (c == '\'' || c == '"') {
            at = MIN(find(scanner, at + 1, c), scanner->length - 1);
        }
    }
    return at;
}

static int find_end_tag(const mq_scanner_t *scanner, int at)
{
    while (at < scanner->length && peek(scanner, at + 1) != '/') {
        at = find(scanner, at + 1, '<');
    }
    return at;
}

/* Makes an element of what follows a start tag. False if it is a group. */
static bool scan_value(mq_scanner_t *scanner, mq_token_t *token)
{
    int start = scanner->at;
    int next = find(scanner, start, '<');
    int end = after_end_tag(scanner, next, token->name);

    if (end == 0 && (next >= scanner->length - 1 || peek(scanner, next + 1) == '/')) {
        bool stray = next < scanner->length - 1 && tags_closed(scanner, next) == 0;

        token->problem = stray ? "the end tag has another name" : "the end tag is missing";
        end = stray ? after_tag(scanner, next) : next;
    } else if (end == 0 && skip_spaces(scanner, start, next) < next) {
        next = find_end_tag(scanner, next);
        end = after_end_tag(scanner, next, token->name);
        token->problem = end ? "a '<' in the value is not written as &lt;" : NULL;
    }
    if (end == 0) {
        return false;
    }
    token->value = between(start, next);
    scanner->at = end;
    return true;
}

/* Reads up to the end of a start tag. False, with junk in the token, if it is none. */
static bool scan_tag(mq_scanner_t *scanner, mq_token_t *token)
{
    int start = scanner->at;
    int plain_end = skip_plain(scanner, start + 1);
    bool is_bare = peek(scanner, plain_end) == '>';
    int name_end = is_bare ? plain_end : skip_name(scanner, plain_end, scanner->length);
    int end = is_bare ? name_end : skip_attributes(scanner, name_end);

    if (name_end == start + 1) {
        *token = junk(scanner, start + 1, "a tag has no name");
    } else if (!is_bare && peek(scanner, end) != '>') {
        *token = junk(scanner, end, "a start tag lacks its '>'");
    } else {
        *token = (mq_token_t){MQ_TOKEN_ELEMENT,
                              {start, 0},
                              between(start + 1, name_end),
                              between(name_end, end),
                              {end + 1, 0},
                              plain_end == name_end,
                              NULL};
        scanner->at = end + 1;
    }
    return token->kind == MQ_TOKEN_ELEMENT;
}

static void scan_start_tag(mq_scanner_t *scanner, mq_token_t *token)
{
    if (!scan_tag(scanner, token)) {
        return;
    }
    bool empty = scanner->text[scanner->at - 2] == '/';

    token->attributes.length -= empty;
    if (scanner->depth == 0 || !(empty || scan_value(scanner, token))) {
        token->kind = scanner->depth < MQ_MOST_NESTING ? MQ_TOKEN_OPEN : MQ_TOKEN_TOO_DEEP;
    }
    if (token->kind == MQ_TOKEN_OPEN) {
        scanner->open[scanner->depth++] = token->name;
        scanner->closing = empty;
    }
    token->whole = between(token->whole.offset, scanner->at);
}

void mq_scanner_start(mq_scanner_t *scanner, const char *text, int length)
{
    if (classes[' '] == 0) {
        classify_characters();
    }
    scanner->text = text;
    scanner->length = length;
    scanner->at = scanner->depth = scanner->closing = 0;
}

/* Blanks and declarations such as <?xml ... ?> mean nothing between elements. */
static int skip_filling(const mq_scanner_t *scanner)
{
    int at = skip_spaces(scanner, scanner->at, scanner->length);

    while (peek(scanner, at + 1) == '?' && scanner->text[at] == '<') {
        at = skip_spaces(scanner, after_tag(scanner, at), scanner->length);
    }
    return at;
}

static mq_token_t scan_end(mq_scanner_t *scanner)
{
    scanner->closing = scanner->depth;
    return scanner->depth ? junk(scanner, scanner->at, "the text ends before the end tag")
                          : (mq_token_t){.kind = MQ_TOKEN_END};
}

static bool scan_anything(mq_scanner_t *scanner, mq_token_t *token)
{
    if (scanner->closing > 0) {
        *token = close_one(scanner);
        return true;
    }
    int at = skip_filling(scanner);

    if (at == scanner->length) {
        *token = scan_end(scanner);
        return token->kind != MQ_TOKEN_END;
    }
    scanner->at = at;
    if (scanner->text[at] != '<') {
        *token = junk(scanner, find(scanner, at, '<'), "text stands outside any element");
    } else if (peek(scanner, at + 1) == '!') {
        *token = junk(scanner, after_tag(scanner, at), "comments and CDATA are not allowed");
    } else if (peek(scanner, at + 1) == '/') {
        *token = scan_end_tag(scanner);
    } else {
        scan_start_tag(scanner, token);
    }
    return true;
}

bool mq_scan(mq_scanner_t *scanner, mq_token_t *token)
{
    /* Most tokens are start tags with nothing before them. */
    if (scanner->closing == 0 && classes[(uint8_t)peek(scanner, scanner->at + 1)] == PLAIN &&
        scanner->text[scanner->at] == '<') {
        scan_start_tag(scanner, token);
        return true;
    }
    return scan_anything(scanner, token);
}

/* Where the usual way to write a type ends, if it is at an offset; else that offset. */
static int skip_type(const mq_scanner_t *scanner, int at, mq_range_t *type)
{
    static const char start[] = " dt='";
    const int length = sizeof start - 1;

    if (scanner->length - at < length || memcmp(scanner->text + at, start, length) != 0) {
        *type = between(at, at);
        return at;
    }
    int end = skip_plain(scanner, at + length);

    *type = between(at + length, end);
    return peek(scanner, end) == '\'' ? end + 1 : at;
}

bool mq_scan_plain_element(mq_scanner_t *scanner, mq_plain_element_t *element)
{
    int start = scanner->at + 1;
    int name_end = skip_plain(scanner, start);

    if (scanner->closing > 0 || scanner->depth == 0 || name_end == start ||
        scanner->text[scanner->at] != '<') {
        return false;
    }
    int tag_end = skip_type(scanner, name_end, &element->type);

    if (peek(scanner, tag_end) != '>') {
        return false;
    }
    int value_end = find(scanner, tag_end + 1, '<');

    element->name = between(start, name_end);
    element->value = between(tag_end + 1, value_end);
    int end = after_end_tag(scanner, value_end, element->name);

    scanner->at = end ? end : scanner->at;
    return end != 0;
}

bool mq_scan_attribute(const mq_scanner_t *scanner, mq_range_t *attributes, mq_range_t *name,
                       mq_range_t *value)
{
    int end = attributes->offset + attributes->length;
    int start = skip_spaces(scanner, attributes->offset, end);
    int name_end = skip_name(scanner, start, end);
    int equals = skip_spaces(scanner, name_end, end);
    int quote = skip_spaces(scanner, MIN(equals + 1, end), end);

    *attributes = between(start, end);
    if (name_end == start || quote >= end || scanner->text[equals] != '=' ||
        (scanner->text[quote] != '\'' && scanner->text[quote] != '"')) {
        return false;
    }
    int closing = find(scanner, quote + 1, scanner->text[quote]);

    if (closing >= end) {
        return false;
    }
    *name = between(start, name_end);
    *value = between(quote + 1, closing);
    *attributes = between(closing + 1, end);
    return true;
}
