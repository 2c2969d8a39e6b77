/* Writes characters that are not safe to print as \x1b or \u202e.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "common/escape.h"

#include <stdbool.h>
#include <stdint.h>

#include <glib.h>

/* XML forbids the last two code points of a plane. */
static bool is_harmless(gunichar character)
{
    GUnicodeType type = g_unichar_type(character);

    return type != G_UNICODE_CONTROL && type != G_UNICODE_FORMAT &&
           type != G_UNICODE_LINE_SEPARATOR && type != G_UNICODE_PARAGRAPH_SEPARATOR &&
           (character & 0xFFFE) != 0xFFFE;
}

char *mq_escape_start(const char *text, size_t most)
{
    GString *copy = g_string_new(NULL);

    for (size_t count = 0; *text && count < most; count++) {
        gunichar character = g_utf8_get_char_validated(text, -1);

        if (!g_unichar_validate(character)) {
            g_string_append_printf(copy, "\\x%02x", (uint8_t)*text++);
            continue;
        }
        if (is_harmless(character)) {
            g_string_append_unichar(copy, character);
        } else {
            g_string_append_printf(copy, character < 0x80 ? "\\x%02x" : "\\u%04x", character);
        }
        text = g_utf8_next_char(text);
    }
    return g_string_free(g_string_append(copy, *text ? "..." : ""), FALSE);
}

char *mq_escape(const char *text)
{
    return mq_escape_start(text, SIZE_MAX);
}
