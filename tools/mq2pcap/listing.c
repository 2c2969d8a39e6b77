/* Reads lines of the form "name : value".
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "listing.h"

#include <string.h>

#define LEFT_QUOTE "\xE2\x80\x98"
#define RIGHT_QUOTE "\xE2\x80\x99"

/* A string is printed as it is, so it ends with the first line that ends in a quote. */
void listing_continue_string(listing_t *listing, const char *text)
{
    GString *value = g_string_append(listing->open_value, text);
    size_t end = value->len;

    while (end > 0 && value->str[end - 1] == ' ') {
        end--;
    }
    size_t quote =
        end > 0 && value->str[end - 1] == '\'' ? 1
        : listing->has_fancy_quotes && end >= 3 && memcmp(value->str + end - 3, RIGHT_QUOTE, 3) == 0
            ? 3
            : 0;

    if (quote == 0 && value->len < LOOK_AHEAD) {
        g_string_append_c(value, '\n');
        return;
    }
    message_add_property(listing->message, listing->open_name, NULL,
                         g_string_truncate(value, end - quote)->str);
    g_clear_pointer(&listing->open_name, g_free);
}

bool listing_start_string(listing_t *listing, const char *line)
{
    const char *colon = strchr(line, ':');
    const char *value = colon ? unindented((char *)colon + 1) : "";

    listing->has_fancy_quotes =
        g_str_has_prefix(value, LEFT_QUOTE) || g_str_has_prefix(value, RIGHT_QUOTE);
    if (*value != '\'' && !listing->has_fancy_quotes) {
        return false;
    }
    listing->open_name = g_strndup(line, (size_t)(colon - line));
    straighten(listing->open_name);
    g_strchomp(listing->open_name);
    g_string_truncate(listing->open_value, 0);
    listing_continue_string(listing, g_utf8_next_char(value));
    return true;
}

/* The listing does not say which type of number a property has. */
void listing_read_value(listing_t *listing, char *line)
{
    char *colon = strstr(line, " :");

    if (colon == NULL) {
        return;
    }
    char *value = g_strchug(colon + 2);
    bool is_hex = g_str_has_prefix(value, "X'");
    const char *type = value[strspn(value, "+-" G_CSET_DIGITS)] == '\0' ? "int" : "r8";
    const char *text = value;

    *colon = '\0';
    if (is_hex) {
        text = value += strlen("X'");
        value[strlen(value) - g_str_has_suffix(value, "'")] = '\0';
        type = "bin.hex";
    } else if (strcmp(value, "TRUE") == 0 || strcmp(value, "FALSE") == 0) {
        text = *value == 'T' ? "1" : "0";
        type = "boolean";
    } else if (strcmp(value, "NULL") == 0) {
        text = type = NULL;
    }
    message_add_property(listing->message, g_strchomp(line), type, text);
}
