/* Writes pseudonyms over names and ids.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "redaction/pseudonyms.h"

#include <string.h>

#include "common/identify.h"
#include "common/offsets.h"

#define SYSTEM_PREFIX "SYSTEM."
#define NAME_IN_ID 12
#define SHORTEST_WORD 5

mq_pseudonym_map_t *mq_pseudonyms(void)
{
    static mq_pseudonym_map_t *map;

    return map ? map : (map = mq_new_pseudonym_map());
}

static void write_level(const mq_copy_t *copy, mq_span_t level, const char *kind)
{
    const char *text = mq_span_text(level).text;
    int length = mq_captured(level) / mq_unit_of(level.form);
    bool is_wildcard = strcmp(text, "#") == 0 || strcmp(text, "+") == 0;

    mq_write_text(copy, level,
                  is_wildcard ? text : mq_pseudonym(mq_pseudonyms(), kind, text, length));
}

/* MQ treats its own queues apart, and a dynamic queue's name ends in an asterisk. */
void mq_write_pseudonym(const mq_copy_t *copy, mq_span_t name, const char *kind)
{
    int unit = mq_unit_of(name.form);
    int length = mq_captured(name) / unit;
    int start =
        g_str_has_prefix(mq_span_text(name).text, SYSTEM_PREFIX) ? strlen(SYSTEM_PREFIX) : 0;

    mq_write_text(copy, name, start ? SYSTEM_PREFIX : "");
    for (int i = start; i <= length; i++) {
        char character = i < length ? mq_character_at(name, i) : '/';

        if (character == '/' || character == '*') {
            write_level(copy, mq_slice(name, start * unit, (i - start) * unit), kind);
            mq_copy_as_is(copy, mq_slice(name, i * unit, unit));
            start = i + 1;
        }
    }
}

void mq_write_opaque_pseudonym(const mq_copy_t *copy, mq_span_t bytes)
{
    GString *hex = g_string_new(NULL);

    for (int i = 0; i < mq_captured(bytes); i++) {
        g_string_append_printf(hex, "%02x", mq_bytes(bytes).data[i]);
    }
    bytes.form = mq_form(MQ_CCSID_UTF8, false);
    mq_write_text(copy, bytes, mq_pseudonym(mq_pseudonyms(), "id", hex->str, mq_captured(bytes)));
    g_string_free(hex, TRUE);
}

static bool has_word(mq_span_t span, int32_t ccsid)
{
    int letters = 0;

    span.form = mq_form(ccsid, false);
    for (int i = 0; i < mq_captured(span) && letters < SHORTEST_WORD; i++) {
        letters = g_ascii_isalpha(mq_character_at(span, i)) ? letters + 1 : 0;
    }
    return letters == SHORTEST_WORD;
}

/* A program may put its own text behind the start of an id that a queue manager made. */
bool mq_is_own_id(mq_span_t id)
{
    static const char new_session[] = "AMQ!NEW_SESSION_CORRELID";
    mq_bytes_t bytes = mq_bytes(id);
    mq_span_t counter = mq_from(id, MQ_STRUCID_SIZE + NAME_IN_ID);
    const char *name = mq_span_text(mq_name_in_id(id)).text;

    if (memcmp(bytes.data, bytes.data + 1, (size_t)bytes.length - 1) == 0 ||
        (bytes.length == MQ_ID_SIZE && memcmp(bytes.data, new_session, MQ_ID_SIZE) == 0)) {
        return false;
    }
    return *name == '\0' || name[strspn(name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "._/%")] ||
           has_word(counter, MQ_CCSID_UTF8) || has_word(counter, MQ_CCSID_EBCDIC);
}

mq_span_t mq_name_in_id(mq_span_t id)
{
    id.form = mq_form(*mq_bytes(id).data >= 0x80 ? MQ_CCSID_EBCDIC : MQ_CCSID_UTF8, false);
    const char *start = mq_span_text(mq_first(id, MQ_STRUCID_SIZE)).text;
    bool is_generated = (g_str_has_prefix(start, "AMQ") || g_str_has_prefix(start, "CSQ")) &&
                        !g_str_has_suffix(start, "!");

    return mq_without_padding(mq_slice(id, MQ_STRUCID_SIZE, is_generated ? NAME_IN_ID : 0));
}
