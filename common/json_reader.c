/* Walks the tokens of a line.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "common/json_reader.h"

#include <string.h>

#include <glib.h>

#define USUAL_TOKENS 256

record_t parse_record(char *line)
{
    jsmntok_t *tokens = NULL;
    int count = *line == '{' ? JSMN_ERROR_NOMEM : 0;

    for (unsigned room = USUAL_TOKENS; count == JSMN_ERROR_NOMEM; room *= 4) {
        tokens = g_renew(jsmntok_t, tokens, room);
        count = json_parse(line, tokens, room);
    }
    for (int i = 0; i < count; i++) {
        line[tokens[i].end] = '\0';
        if (tokens[i].type == JSMN_STRING && strchr(line + tokens[i].start, '\\')) {
            json_decode_string_inplace(line + tokens[i].start);
        }
    }
    if (count <= 0) {
        g_free(tokens);
        tokens = NULL;
    }
    return (record_t){line, tokens};
}

/* A token's size is the number of its children, and a key has its value for a child. */
static jsmntok_t *next_sibling(jsmntok_t *token)
{
    for (int left = 1; left > 0; token++) {
        left += token->size - 1;
    }
    return token;
}

static record_t value_at(const char *line, jsmntok_t *token)
{
    return (record_t){line,
                      token->type == JSMN_PRIMITIVE && line[token->start] == 'n' ? NULL : token};
}

record_t member_of(record_t object, const char *key)
{
    jsmntok_t *token = object.token;

    for (int i = 0; token && object.token->type == JSMN_OBJECT && i < object.token->size; i++) {
        token = i == 0 ? token + 1 : next_sibling(token);
        if (object.line[token->start] == *key && strcmp(object.line + token->start, key) == 0) {
            return value_at(object.line, token + 1);
        }
    }
    return (record_t){0};
}

record_t item_of(record_t array, int index)
{
    if (array.token == NULL || array.token->type != JSMN_ARRAY || index >= array.token->size) {
        return (record_t){0};
    }
    jsmntok_t *token = array.token + 1;

    while (index-- > 0) {
        token = next_sibling(token);
    }
    return value_at(array.line, token);
}

record_t item_after(record_t array, record_t item)
{
    return item.token->end < array.token->end &&
                   memchr(array.line + item.token->end, '{',
                          (size_t)(array.token->end - item.token->end))
               ? value_at(array.line, next_sibling(item.token))
               : (record_t){0};
}

const char *text_of(record_t value)
{
    return value.token ? value.line + value.token->start : NULL;
}

int64_t number_in(record_t object, const char *key)
{
    const char *text = text_in(object, key);

    return text == NULL ? 0 : *text == 't' ? 1 : g_ascii_strtoll(text, NULL, 10);
}

double real_in(record_t object, const char *key)
{
    return text_in(object, key) ? g_ascii_strtod(text_in(object, key), NULL) : 0;
}
