/* Looks into the JSON lines of the plugin's reports, which Wireshark's own parser splits.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef TOOL_RECORD_H
#define TOOL_RECORD_H

#include <stdbool.h>
#include <stdint.h>

#include <wsutil/wsjson.h>

/* A value in a line. What is absent or null has no token, and reads as NULL or 0. */
typedef struct {
    const char *line;
    jsmntok_t *token;
} record_t;

/* Decodes the line's strings in place. Free the token with g_free. It is NULL for other lines. */
record_t parse_record(char *line);

record_t member_of(record_t object, const char *key);
record_t item_of(record_t array, int index);
const char *text_of(record_t value);

static inline const char *text_in(record_t object, const char *key)
{
    return text_of(member_of(object, key));
}

/* true is 1. */
int64_t number_in(record_t object, const char *key);

#endif
