/* Writes the lines of a message.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "tools/pcap2mq/dump_format.h"

#include <string.h>
#include <time.h>

#include "common/hex.h"
#include "fields/schema.h"

#define BYTES_PER_LINE 25

static const struct {
    const char *key;
    mq_field_t field;
    bool is_hex;
} keys[] = {
#define DUMP_KEY(key, field, is_hex) {key, field, is_hex},
#include "fields/dump_keys.def"
#undef DUMP_KEY
};

void write_banner(FILE *file)
{
    GDateTime *now = g_date_time_new_now_local();
    char *time = g_date_time_format(now, "%a %b %_d %H:%M:%S %Y");

    fprintf(file, "* DMPMQMSG Version:9.0.0.0 Created:%s\n* Written by pcap2mq\n\n", time);
    g_free(time);
    g_date_time_unref(now);
}

/* The plugin gives text in hex. Returns false for text that would break its line. */
static bool append_value(GString *text, const char *value, bool is_text)
{
    size_t start = text->len;

    for (; !is_text && *value; value++) {
        g_string_append_c(text, g_ascii_toupper(*value));
    }
    for (; *value && value[1] && mq_hex_byte(value[0], value[1]) != 0; value += 2) {
        g_string_append_c(text, (char)mq_hex_byte(value[0], value[1]));
    }
    return strpbrk(text->str + start, "\n\r\x1a") == NULL;
}

const char *append_descriptor(GString *text, record_t md, record_t dlh)
{
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        const char *name = mq_rows[keys[i].field].name;
        const char *value = text_in(dlh, name) ? text_in(dlh, name) : text_in(md, name);

        if (value == NULL || (i > 0 && keys[i - 1].field == keys[i].field)) {
            continue;
        }
        g_string_append(g_string_append(g_string_append(text, "A "), keys[i].key), " ");
        if (!append_value(text, value,
                          mq_rows[keys[i].field].kind == MQ_KIND_TEXT && !keys[i].is_hex)) {
            return name;
        }
        g_string_append_c(text, '\n');
    }
    return NULL;
}

/* A message without data still has one line for it. */
void append_data(GString *text, const uint8_t *data, size_t size)
{
    g_string_append(text, "X ");
    for (size_t i = 0; i < size; i++) {
        if (i > 0 && i % BYTES_PER_LINE == 0) {
            g_string_append(text, "\nX ");
        }
        g_string_append_c(text, MQ_HEX_DIGITS[data[i] >> 4]);
        g_string_append_c(text, MQ_HEX_DIGITS[data[i] & 0xF]);
    }
    g_string_append(text, "\n\n");
}
