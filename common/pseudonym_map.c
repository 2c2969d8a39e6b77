/* Numbers the pseudonyms of each length. They tell only in which order the originals came.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "common/pseudonym_map.h"

#include <string.h>

#include "common/code_page.h"

#define DIGITS G_CSET_DIGITS G_CSET_A_2_Z
#define SHORT_DIGITS DIGITS G_CSET_a_2_z "._%"
#define SHORT 3 /* up to this length there is no room for the letter of the kind */

enum { KIND, PSEUDONYM, ORIGINAL, COLUMNS };

mq_pseudonym_map_t *mq_new_pseudonym_map(void)
{
    mq_pseudonym_map_t map = {g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                              g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                              g_hash_table_new(NULL, NULL), g_string_new(NULL), false};

    return g_memdup2(&map, sizeof map);
}

static char *key_of(const char *kind, const char *original, int length)
{
    return g_strdup_printf("%s\t%d\t%s", kind, strcmp(kind, "address") == 0 ? 0 : length, original);
}

const char *mq_known_pseudonym(const mq_pseudonym_map_t *map, const char *kind,
                               const char *original, int length)
{
    char *key = key_of(kind, original, length);
    const char *pseudonym = g_hash_table_lookup(map->given, key);

    g_free(key);
    return pseudonym;
}

const char *mq_enter_pseudonym(mq_pseudonym_map_t *map, const char *kind, const char *original,
                               const char *pseudonym)
{
    char *kept = g_strdup(pseudonym);
    char *escaped = g_strescape(original, NULL);

    g_hash_table_insert(map->given, key_of(kind, original, (int)strlen(pseudonym)), kept);
    g_hash_table_add(map->taken, g_strdup(pseudonym));
    g_string_append_printf(map->lines, "%s\t%s\t%s\n", kind, pseudonym, escaped);
    g_free(escaped);
    return kept;
}

bool mq_add_pseudonym_line(mq_pseudonym_map_t *map, const char *line)
{
    char **columns = g_strsplit(line, "\t", COLUMNS);
    bool is_valid = g_strv_length(columns) == COLUMNS;
    char *original = is_valid ? g_strcompress(columns[ORIGINAL]) : NULL;

    if (is_valid &&
        !mq_known_pseudonym(map, columns[KIND], original, (int)strlen(columns[PSEUDONYM]))) {
        mq_enter_pseudonym(map, columns[KIND], original, columns[PSEUDONYM]);
    }
    g_free(original);
    g_strfreev(columns);
    return is_valid;
}

bool mq_read_pseudonym_map(mq_pseudonym_map_t *map, const char *path)
{
    char *bytes = NULL;
    size_t size = 0;

    if (!g_file_get_contents(path, &bytes, &size, NULL)) {
        return !g_file_test(path, G_FILE_TEST_EXISTS);
    }
    const char *encoding = mq_marked_encoding((const uint8_t *)bytes, size);
    char *text =
        g_convert(bytes, (gssize)size, "UTF-8", encoding ? encoding : "UTF-8", NULL, NULL, NULL);
    const char *start = text ? text + strspn(text, MQ_UTF8_MARK) : "";
    char **lines = g_strsplit_set(start, "\r\n", 0);
    bool is_map = size == 0 || g_strcmp0(*lines, MQ_MAP_HEADING) == 0;

    for (char **line = lines; is_map && *line; line++) {
        is_map = **line == '\0' || **line == '#' || mq_add_pseudonym_line(map, *line);
    }
    g_strfreev(lines);
    g_free(text);
    g_free(bytes);
    return is_map;
}

/* Returns whether the number fits. */
static bool spell(char *pseudonym, int length, char letter, size_t number)
{
    const char *digits = letter ? DIGITS : SHORT_DIGITS;

    *pseudonym = letter;
    for (int i = length - 1; i >= (letter != 0); i--, number /= strlen(digits)) {
        pseudonym[i] = digits[number % strlen(digits)];
    }
    return number == 0;
}

const char *mq_pseudonym(mq_pseudonym_map_t *map, const char *kind, const char *original,
                         int length)
{
    const char *known = length > 0 ? mq_known_pseudonym(map, kind, original, length) : "";

    if (known) {
        return known;
    }
    char letter = (char)(length > SHORT ? g_ascii_toupper(*kind) : 0);
    void *series = GSIZE_TO_POINTER((size_t)length << CHAR_BIT | (uint8_t)letter);
    size_t number = GPOINTER_TO_SIZE(g_hash_table_lookup(map->counts, series));
    char *pseudonym = g_malloc0((size_t)length + 1);
    bool fits;

    do {
        fits = spell(pseudonym, length, letter, ++number);
    } while (fits && g_hash_table_contains(map->taken, pseudonym));
    map->has_run_out |= !fits;
    g_hash_table_insert(map->counts, series, GSIZE_TO_POINTER(number));
    known = mq_enter_pseudonym(map, kind, original, pseudonym);
    g_free(pseudonym);
    return known;
}
