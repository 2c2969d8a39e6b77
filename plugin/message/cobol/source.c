/* Finds the character set and the line ends of a copybook.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "message/cobol/source.h"

#include <string.h>

#include <glib/gstdio.h>

#include "common/identify.h"
#include "text/charset.h"

#define LARGEST_FILE (4 << 20)
#define CARD_WIDTH 80
#define TAB_WIDTH 8
#define CCSID_LATIN1 819
#define CCSID_US_EBCDIC 37
#define END_OF_FILE 0x1A
#define NEXT_LINE 0x85
#define NO_BREAK_SPACE 0xA0

/* A byte-order mark decides. Without one, the right reading is the first that has COBOL in it. */
static mq_decoded_t decode(wmem_allocator_t *pool, const uint8_t *bytes, int size)
{
    const char *mark = mq_marked_encoding(bytes, (size_t)size);
    bool is_utf8 = g_utf8_validate((const char *)bytes, size, NULL);
    const mq_form_t forms[] = {mq_form(is_utf8 ? MQ_CCSID_UTF8 : CCSID_LATIN1, false),
                               mq_form(CCSID_US_EBCDIC, false), mq_form(MQ_CCSID_UTF16, true),
                               mq_form(MQ_CCSID_UTF16, false)};

    if (g_strcmp0(mark, "UTF-8") == 0) {
        return mq_decode(pool, bytes + strlen(MQ_UTF8_MARK), size - (int)strlen(MQ_UTF8_MARK),
                         mq_form(MQ_CCSID_UTF8, false));
    }
    for (size_t i = mark ? 2 : 0; i < G_N_ELEMENTS(forms); i++) {
        mq_decoded_t text = mq_decode(pool, bytes, size, forms[i]);

        if (mark || g_regex_match_simple("(\\d|COPY|PIC)\\s+\\S", text.text,
                                         G_REGEX_CASELESS | G_REGEX_RAW, 0)) {
            return text;
        }
    }
    return mq_decode(pool, bytes, size, *forms);
}

static bool ends_line(gunichar character)
{
    return character == '\n' || character == '\r' || character == NEXT_LINE;
}

static void end_line(wmem_array_t *lines, wmem_strbuf_t **line, wmem_allocator_t *pool)
{
    char *text = g_strchomp(wmem_strbuf_finalize(*line));

    wmem_array_append_one(lines, text);
    *line = wmem_strbuf_new(pool, "");
}

/* A member that was transferred in binary has no line ends, but 80 columns. */
static char **split(wmem_allocator_t *pool, const char *text, const char *end)
{
    wmem_array_t *lines = wmem_array_new(pool, sizeof(char *));
    wmem_strbuf_t *line = wmem_strbuf_new(pool, "");
    bool is_cards = !strpbrk(text, "\r\n") && !strstr(text, "\xC2\x85") &&
                    g_utf8_strlen(text, end - text) % CARD_WIDTH == 0;
    int column = 0;

    for (; text < end && *text != END_OF_FILE; text = g_utf8_next_char(text)) {
        gunichar character = g_utf8_get_char(text);
        bool is_blank = character < ' ' || character == NO_BREAK_SPACE;

        if (character == '\r' && text[1] == '\n') {
            continue;
        }
        do {
            wmem_strbuf_append_unichar(line, is_blank || ends_line(character) ? ' ' : character);
        } while (++column % TAB_WIDTH != 0 && character == '\t');
        if (ends_line(character) || (is_cards && column == CARD_WIDTH)) {
            end_line(lines, &line, pool);
            column = 0;
        }
    }
    end_line(lines, &line, pool);
    wmem_array_set_null_terminator(lines);
    return wmem_array_get_raw(lines);
}

char **mq_read_source(mq_loader_t *loader, const char *path)
{
    mq_where_t file = {path, 0};
    GStatBuf status;
    char *content;
    size_t size;

    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) || g_stat(path, &status) != 0) {
        mq_refuse(loader, file, "there is no such file");
    } else if (status.st_size > LARGEST_FILE) {
        mq_refuse(loader, file, "it has more than %d bytes", LARGEST_FILE);
    } else if (!g_file_get_contents(path, &content, &size, NULL)) {
        mq_refuse(loader, file, "it cannot be read");
    } else {
        mq_decoded_t text = decode(loader->pool, (const uint8_t *)content, (int)size);

        g_free(content);
        return split(loader->pool, text.text, text.text + text.length);
    }
    return NULL;
}
