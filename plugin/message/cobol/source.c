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

static size_t count_of(const uint8_t *bytes, size_t size, uint8_t wanted)
{
    size_t count = 0;

    for (size_t i = 0; i < size; i++) {
        count += bytes[i] == wanted;
    }
    return count;
}

/* Source code is mostly blanks, which gives its character set away. */
static mq_form_t form_of(const uint8_t *bytes, size_t size)
{
    mq_form_t wide = mq_form(MQ_CCSID_UTF16, size > 1 && bytes[1] == 0);

    if (mq_mark_length(bytes, (int)size, wide) > 0 || count_of(bytes, size, 0) > size / 3) {
        return wide;
    }
    if (count_of(bytes, size, mq_ebcdic(' ')) > count_of(bytes, size, ' ')) {
        return mq_form(CCSID_US_EBCDIC, false);
    }
    bool is_utf8 = g_utf8_validate((const char *)bytes, (gssize)size, NULL);

    return mq_form(is_utf8 ? MQ_CCSID_UTF8 : CCSID_LATIN1, false);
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
        const uint8_t *bytes = (const uint8_t *)content;
        mq_form_t form = form_of(bytes, size);
        int mark = mq_family(form) == MQ_FAMILY_UTF8 ? mq_mark_length(bytes, (int)size, form) : 0;
        mq_decoded_t text = mq_decode(loader->pool, bytes + mark, (int)size - mark, form);

        g_free(content);
        return split(loader->pool, text.text, text.text + text.length);
    }
    return NULL;
}
