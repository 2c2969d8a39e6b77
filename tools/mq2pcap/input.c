/* Buffers the input, and converts text. Memory follows the longest line, not the file.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "input.h"

#include "common/code_page.h"
#include "tools/support/terminal.h"

#include <errno.h>
#include <string.h>

#include <zlib.h>

#define GZIP_MAGIC "\x1F\x8B\x08"
#define GZIP_WINDOW (MAX_WBITS + 16)
#define PAGER_PROMPT "--More--"
#define CHUNK 65536
#define SAMPLE 4096
#define NO_BREAK_SPACE "\xC2\xA0"
#define LONGEST_LINE ((size_t)LONGEST_DATA * 4)

typedef struct unpacker {
    z_stream stream;
    bool is_between_members;
    uint8_t packed[CHUNK];
} unpacker_t;

static void report_problem(const input_t *input, const char *cause)
{
    if (!input->job->is_quiet) {
        job_error(input->job, 0, "%s", cause);
    }
}

void input_open(input_t *input, job_t *job, FILE *file)
{
    *input = (input_t){job, file, g_byte_array_sized_new(CHUNK), .pending = g_byte_array_new(),
                       .line = g_string_new(NULL)};
}

void input_close(input_t *input)
{
    g_byte_array_unref(input->buffer);
    g_byte_array_unref(input->pending);
    g_string_free(input->line, TRUE);
    if (input->unpacker) {
        inflateEnd(&input->unpacker->stream);
        g_free(input->unpacker);
    }
    if (input->converter) {
        g_iconv_close(input->converter);
    }
}

static void convert_pending(input_t *input)
{
    char *in = (char *)input->pending->data;
    size_t left = input->pending->len;
    size_t room = left * 2;
    guint start = input->buffer->len;
    char *out = (char *)g_byte_array_set_size(input->buffer, start + (guint)room)->data + start;

    /* Half a pair of surrogates is left out. */
    while (left > 0 && g_iconv(input->converter, &in, &left, &out, &room) == (size_t)-1 &&
           errno == EILSEQ && left >= 2) {
        in += 2;
        left -= 2;
    }
    g_byte_array_set_size(input->buffer, input->buffer->len - (guint)room);
    g_byte_array_remove_range(input->pending, 0, input->pending->len - (guint)left);
}

static size_t unpack_chunk(input_t *input, uint8_t *chunk)
{
    unpacker_t *unpacker = input->unpacker;
    z_stream *stream = &unpacker->stream;
    int status = Z_OK;

    stream->next_out = chunk;
    stream->avail_out = CHUNK;
    while (stream->avail_out == CHUNK && (status == Z_OK || status == Z_STREAM_END)) {
        if (stream->avail_in == 0) {
            stream->next_in = unpacker->packed;
            stream->avail_in = (uInt)fread(unpacker->packed, 1, CHUNK, input->file);
        }
        if (stream->avail_in == 0 && unpacker->is_between_members) {
            return 0;
        }
        status = inflate(stream, Z_NO_FLUSH);
        unpacker->is_between_members = status == Z_STREAM_END && inflateReset(stream) == Z_OK;
    }
    if (stream->avail_out == CHUNK) {
        report_problem(input, "the gzip data is damaged or cut short");
    }
    return CHUNK - stream->avail_out;
}

static void read_chunk(input_t *input)
{
    uint8_t chunk[CHUNK];
    size_t length =
        input->unpacker ? unpack_chunk(input, chunk) : fread(chunk, 1, sizeof chunk, input->file);

    input->ended = length == 0;
    input->bytes_read += length;
    if (input->ended && ferror(input->file)) {
        report_problem(input, g_strerror(errno));
    }
    if (input->is_ebcdic) {
        mq_to_latin1(INPUT_EBCDIC, chunk, length);
    }
    g_byte_array_append(input->converter ? input->pending : input->buffer, chunk, (guint)length);
    if (input->converter) {
        convert_pending(input);
    }
    show_progress(input->job->input_name, input->bytes_read, input->job->messages, "messages");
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

void input_unpack(input_t *input)
{
    size_t length;
    const uint8_t *start = input_peek(input, 1, &length);

    if (length < strlen(GZIP_MAGIC) || memcmp(start, GZIP_MAGIC, strlen(GZIP_MAGIC)) != 0) {
        return;
    }
    if (input->job->format) {
        job_warning(input->job, 0, "with --format, the gzip data is the body: unpack a dump first");
        return;
    }
    input->unpacker = g_new0(unpacker_t, 1);
    input->unpacker->stream.next_in = memcpy(input->unpacker->packed, start, length);
    input->unpacker->stream.avail_in = (uInt)length;
    inflateInit2(&input->unpacker->stream, GZIP_WINDOW);
    g_byte_array_set_size(input->buffer, 0);
}

void input_skip(input_t *input, size_t length)
{
    input->position += length;
}

typedef struct {
    size_t length;
    size_t zeros[2]; /* at even and at odd offsets */
    size_t ascii;
    size_t ebcdic;
} census_t;

static census_t take_census(input_t *input)
{
    census_t census = {0};
    const uint8_t *bytes = input_peek(input, SAMPLE, &census.length);

    census.length = MIN(census.length, SAMPLE);
    for (size_t i = 0; i < census.length; i++) {
        census.zeros[i % 2] += bytes[i] == 0;
        census.ascii += bytes[i] == ' ' || g_ascii_isdigit(bytes[i]);
        census.ebcdic += bytes[i] == mq_ebcdic(' ') ||
                         (bytes[i] >= mq_ebcdic('0') && bytes[i] <= mq_ebcdic('9'));
    }
    return census;
}

/* Dumps are mostly digits and blanks, which each encoding stores in its own way. */
static const char *encoding_of(census_t census)
{
    size_t most = census.length / 3;

    if (census.zeros[1] > most && census.zeros[0] <= census.zeros[1] / 8) {
        return "UTF-16LE";
    }
    if (census.zeros[0] > most && census.zeros[1] <= census.zeros[0] / 8) {
        return "UTF-16BE";
    }
    return census.ebcdic > census.ascii * 2 ? "IBM1047" : NULL;
}

bool input_is_text(input_t *input)
{
    census_t census = take_census(input);

    return census.zeros[0] + census.zeros[1] <= census.length / 64 || encoding_of(census);
}

static void start_converting(input_t *input, const char *encoding)
{
    input->is_ebcdic = g_str_has_prefix(encoding, "IBM");
    if (input->is_ebcdic) {
        mq_to_latin1(INPUT_EBCDIC, input->buffer->data, input->buffer->len);
        return;
    }
    GIConv converter = g_iconv_open("UTF-8", encoding);

    if ((intptr_t)converter == -1) {
        job_error(input->job, 0, "this system cannot convert from %s", encoding);
        return;
    }
    input->converter = converter;
    g_byte_array_append(input->pending, input->buffer->data, input->buffer->len);
    g_byte_array_set_size(input->buffer, 0);
    convert_pending(input);
}

void input_start_text(input_t *input)
{
    const char *encoding = encoding_of(take_census(input));
    size_t length;

    if (encoding) {
        start_converting(input, encoding);
    }
    const uint8_t *start = input_peek(input, LOOK_AHEAD, &length);

    input->line_end = memchr(start, '\n', length) || !memchr(start, '\r', length) ? '\n' : '\r';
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
