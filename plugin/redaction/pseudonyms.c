/* Numbers the names of each length.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "redaction/pseudonyms.h"

#include <string.h>

#include "common/identify.h"

#define SYSTEM_PREFIX "SYSTEM."
#define DIGITS G_CSET_DIGITS G_CSET_A_2_Z
#define NAME_IN_ID 12

static const char *pseudonym_of(const char *key, int length)
{
    static wmem_map_t *given;
    static wmem_map_t *counts; /* by length */
    wmem_allocator_t *pool = wmem_epan_scope();

    given = given ? given : wmem_map_new(pool, wmem_str_hash, g_str_equal);
    counts = counts ? counts : wmem_map_new(pool, g_direct_hash, g_direct_equal);
    char *pseudonym = wmem_map_lookup(given, key);

    if (pseudonym == NULL) {
        size_t number = GPOINTER_TO_SIZE(wmem_map_lookup(counts, GINT_TO_POINTER(length))) + 1;

        wmem_map_insert(counts, GINT_TO_POINTER(length), GSIZE_TO_POINTER(number));
        pseudonym = wmem_alloc0(pool, (size_t)length + 1);
        for (int i = length - 1; i >= 0; i--, number /= strlen(DIGITS)) {
            pseudonym[i] = i == 0 && length > 3 ? 'N' : (DIGITS)[number % strlen(DIGITS)];
        }
        wmem_map_insert(given, wmem_strdup(pool, key), pseudonym);
    }
    return pseudonym;
}

static void write_level(const mq_copy_t *copy, mq_span_t level)
{
    const char *text = mq_span_text(level).text;
    int length = mq_captured(level) / mq_unit_of(level.form);
    bool is_wildcard = strcmp(text, "#") == 0 || strcmp(text, "+") == 0;

    mq_write_text(
        copy, level,
        is_wildcard
            ? text
            : pseudonym_of(wmem_strdup_printf(level.pdu->pool, "%d %s", length, text), length));
}

/* MQ treats its own queues apart, and a dynamic queue's name ends in an asterisk. */
void mq_write_pseudonym(const mq_copy_t *copy, mq_span_t name)
{
    int unit = mq_unit_of(name.form);
    int length = mq_captured(name) / unit;
    int start =
        g_str_has_prefix(mq_span_text(name).text, SYSTEM_PREFIX) ? strlen(SYSTEM_PREFIX) : 0;

    mq_write_text(copy, name, start ? SYSTEM_PREFIX : "");
    for (int i = start; i <= length; i++) {
        char character = i < length ? mq_character_at(name, i) : '/';

        if (character == '/' || character == '*') {
            write_level(copy, mq_slice(name, start * unit, (i - start) * unit));
            mq_copy_as_is(copy, mq_slice(name, i * unit, unit));
            start = i + 1;
        }
    }
}

void mq_write_opaque_pseudonym(const mq_copy_t *copy, mq_span_t bytes)
{
    char *key = g_base64_encode(mq_bytes(bytes).data, (size_t)mq_captured(bytes));

    bytes.form = mq_form(MQ_CCSID_UTF8, false);
    mq_write_text(copy, bytes, pseudonym_of(key, mq_captured(bytes)));
    g_free(key);
}

mq_span_t mq_name_in_id(mq_span_t id)
{
    id.form = mq_form(*mq_bytes(id).data >= 0x80 ? MQ_CCSID_EBCDIC : MQ_CCSID_UTF8, false);
    const char *start = mq_span_text(mq_first(id, MQ_STRUCID_SIZE)).text;
    bool is_generated = (g_str_has_prefix(start, "AMQ") || g_str_has_prefix(start, "CSQ")) &&
                        !g_str_has_suffix(start, "!");

    return mq_without_padding(mq_slice(id, MQ_STRUCID_SIZE, is_generated ? NAME_IN_ID : 0));
}
