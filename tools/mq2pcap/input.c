/* Buffers the input, and converts text. Memory follows the longest line, not the file.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "input.h"

#include "common/code_page.h"
#include "tools/support/terminal.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include <unicode/ucnv.h>
#include <unicode/ustring.h>
#include <zlib.h>

#define INPUT_EBCDIC_NAME "EBCDIC"
#define BYTES_PER_MB 1000000
#define PAGER_PROMPT "--More--"
#define CHUNK 65536
#define SAMPLE 4096
#define NO_BREAK_SPACE "\xC2\xA0"
#define LONGEST_LINE ((size_t)LONGEST_DATA * 4)

/* With --format, gzip data is the body. Otherwise zlib unpacks it, and passes other bytes on. */
void input_open(input_t *input, job_t *job, FILE *file)
{
    *input = (input_t){job, file, g_byte_array_sized_new(CHUNK), .ended = file == NULL,
                       .line = g_string_new(NULL)};
    input->unpacker = file && !job->format ? gzdopen(dup(fileno(file)), "rb") : NULL;
}

void input_close(input_t *input)
{
    g_byte_array_unref(input->buffer);
    g_string_free(input->line, TRUE);
    g_clear_pointer(&input->unpacker, gzclose);
    g_clear_pointer(&input->converter, ucnv_close);
}

/* The converter keeps a character that the bytes end in, until the rest of it comes. */
static void append_converted(input_t *input, const uint8_t *bytes, size_t length)
{
    UErrorCode status = U_ZERO_ERROR;
    UChar *units = g_new(UChar, length + 2);
    UChar *end = units;
    const char *in = (const char *)bytes;
    guint start = input->buffer->len;
    int32_t size = 0;

    ucnv_toUnicode(input->converter, &end, units + length + 2, &in, in + length, NULL, false,
                   &status);
    g_byte_array_set_size(input->buffer, start + 3 * (guint)(end - units));
    u_strToUTF8WithSub((char *)input->buffer->data + start, 3 * (int32_t)(end - units), &size,
                       units, (int32_t)(end - units), MQ_NO_CHARACTER, NULL, &status);
    g_byte_array_set_size(input->buffer, start + (guint)size);
    g_free(units);
}

static void check_end(const input_t *input)
{
    int status = ferror(input->file) ? Z_ERRNO : input->unpacker_status;
    const char *cause = g_strerror(errno);

    if (status != Z_OK) {
        input->job->has_advice = true;
        job_error(input->job, 0, "%s",
                  status == Z_ERRNO ? cause : "the gzip data is damaged or cut short");
    }
}

static void read_chunk(input_t *input)
{
    uint8_t chunk[CHUNK];
    size_t length = input->unpacker ? gzfread(chunk, 1, sizeof chunk, input->unpacker)
                                    : fread(chunk, 1, sizeof chunk, input->file);

    /* Newer releases of zlib forget at the next read that the data was cut short. */
    if (input->unpacker && input->unpacker_status == Z_OK) {
        gzerror(input->unpacker, &input->unpacker_status);
    }
    input->ended = length == 0;
    input->bytes_read += length;
    if (input->ended) {
        check_end(input);
    }
    if (input->is_ebcdic) {
        mq_to_latin1(INPUT_EBCDIC, chunk, length);
    }
    if (input->converter) {
        append_converted(input, chunk, length);
    } else {
        g_byte_array_append(input->buffer, chunk, (guint)length);
    }
    show_progress("%s: %" PRIu64 " MB read, %u messages", input->job->input_name,
                  input->bytes_read / BYTES_PER_MB, input->job->messages);
}

const uint8_t *input_peek(input_t *input, size_t wanted, size_t *length)
{
    while (input->buffer->len - input->position < wanted && !input->ended) {
        if (input->position >= input->buffer->len / 2) {
            g_byte_array_remove_range(input->buffer, 0, (guint)input->position);
            input->position = 0;
        }
        read_chunk(input);
    }
    *length = input->buffer->len - input->position;
    return input->buffer->data + input->position;
}

void input_skip(input_t *input, size_t length)
{
    input->position += length;
}

/* Text has next to no NULs. */
bool input_is_text(input_t *input)
{
    size_t length;
    const uint8_t *bytes = input_peek(input, SAMPLE, &length);
    size_t zeros = 0;

    length = MIN(length, SAMPLE);
    for (size_t i = 0; i < length; i++) {
        zeros += bytes[i] == 0;
    }
    return zeros <= length / 64;
}

const char *const *input_encodings(input_t *input)
{
    static const char *const unmarked[] = {"", INPUT_EBCDIC_NAME, "UTF-16LE", "UTF-16BE", NULL};
    size_t length;
    const uint8_t *start = input_peek(input, LOOK_AHEAD, &length);

    input->marked[0] = mq_marked_encoding(start, length);
    return input->marked[0] ? input->marked : unmarked;
}

void input_start_text(input_t *input, const char *encoding)
{
    UErrorCode status = U_ZERO_ERROR;
    size_t length;

    input->is_ebcdic = strcmp(encoding, INPUT_EBCDIC_NAME) == 0;
    if (input->is_ebcdic) {
        mq_to_latin1(INPUT_EBCDIC, input->buffer->data, input->buffer->len);
    } else if (*encoding && strcmp(encoding, "UTF-8") != 0) {
        GByteArray *raw = input->buffer;

        input->converter = ucnv_open(encoding, &status);
        input->buffer = g_byte_array_sized_new(CHUNK);
        append_converted(input, raw->data, raw->len);
        g_byte_array_unref(raw);
    }
    const uint8_t *start = input_peek(input, LOOK_AHEAD, &length);

    input->line_end = memchr(start, '\n', length) || !memchr(start, '\r', length) ? '\n' : '\r';
}

void input_open_probe(input_t *probe, const input_t *input, const char *encoding)
{
    input_open(probe, input->job, NULL);
    g_byte_array_append(probe->buffer, input->buffer->data, input->buffer->len);
    input_start_text(probe, encoding);
}

char *unindented(char *line)
{
    for (;;) {
        line += strspn(line, " \t>");
        if (!g_str_has_prefix(line, NO_BREAK_SPACE) && !g_str_has_prefix(line, MQ_UTF8_MARK)) {
            return line;
        }
        line = g_utf8_next_char(line);
    }
}

char *input_line(input_t *input)
{
    GString *line = g_string_truncate(input->line, 0);
    const uint8_t *end = NULL;
    size_t length;

    while (end == NULL) {
        const uint8_t *bytes = input_peek(input, 1, &length);

        if (length == 0) {
            break;
        }
        end = memchr(bytes, input->line_end, length);
        length = end ? (size_t)(end - bytes) : length;
        g_string_append_len(line, (const char *)bytes,
                            line->len < LONGEST_LINE ? (gssize)length : 0);
        input_skip(input, length + (end != NULL));
    }
    if (end == NULL && line->len == 0) {
        return NULL;
    }
    while (line->len > 0 && line->str[line->len - 1] == '\r') {
        g_string_truncate(line, line->len - 1);
    }
    input->line_number++;
    return unindented(line->str);
}

static void drop_terminal_codes(char *line)
{
    char *out = line;
    const char *in = line;

    while (*in) {
        if (in[0] == '\033' && in[1] == '[') {
            in += 2 + strspn(in + 2, G_CSET_DIGITS ";?");
            in += *in != '\0';
        } else if (out == line && g_str_has_prefix(in, PAGER_PROMPT)) {
            in += strlen(PAGER_PROMPT);
            in += strspn(in, *in == '(' ? "(" G_CSET_DIGITS "%)" : "");
        } else if (out == line && strchr(" \r\b", *in)) {
            in++;
        } else {
            *out++ = *in++;
        }
    }
    *out = '\0';
}

void straighten(char *line)
{
    static const struct {
        const char *fancy;
        char plain;
    } replacements[] = {
        {NO_BREAK_SPACE, ' '}, {"\t", ' '}, {"\xE2\x80\x98", '\''}, {"\xE2\x80\x99", '\''}};
    char *out = line;

    drop_terminal_codes(line);
    while (*line) {
        size_t length = 1;

        *out = *line;
        for (size_t i = 0; !g_ascii_isprint(*out) && i < G_N_ELEMENTS(replacements); i++) {
            if (g_str_has_prefix(line, replacements[i].fancy)) {
                length = strlen(replacements[i].fancy);
                *out = replacements[i].plain;
            }
        }
        line += length;
        out++;
    }
    *out = '\0';
}

void note_masked_bytes(const input_t *input, message_t *message)
{
    if (!message->is_lossy) {
        job_warning(input->job, input->line_number, "starred-out bytes are lost, and shown as '*'");
    }
    message->is_lossy = true;
}
