/* Tells the formats apart by their content.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "readers.h"

#include <string.h>

#include "amqsbcg.h"
#include "binary.h"
#include "hex_dump.h"
#include "qload.h"
#include "spellings.h"

typedef void (*reader_t)(input_t *input);

/* amqsbcg's output has hex dumps in it, so those count only if nothing else is found. */
static reader_t text_reader(input_t *input)
{
    size_t length;
    const char *start = (const char *)input_peek(input, LOOK_AHEAD, &length);
    const char *limit = start + length;
    reader_t reader = NULL;

    while (start < limit && (reader == NULL || reader == read_hex_dump)) {
        const char *end = memchr(start, input->line_end, (size_t)(limit - start));
        char *copy = g_strndup(start, (size_t)((end ? end : limit) - start));
        char *line = g_strchomp(unindented(copy));

        straighten(line);
        if (is_amqsbcg_line(line) || is_qload_line(line)) {
            reader = is_amqsbcg_line(line) ? read_amqsbcg : read_qload;
        } else if (reader == NULL && is_hex_dump_line(line)) {
            reader = read_hex_dump;
        }
        g_free(copy);
        start = end ? end + 1 : limit;
    }
    return reader;
}

static const char *why_unknown(const uint8_t *bytes, size_t length)
{
    static const char *const signatures[][2] = {
        {"PK\x03\x04", "this is a zip archive: unpack it first"},
        {"\xD4\xC3\xB2\xA1", "this is a capture already: open it in Wireshark"},
        {"\x0A\x0D\x0D\x0A", "this is a capture already: open it in Wireshark"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(signatures); i++) {
        size_t size = strlen(signatures[i][0]);

        if (length >= size && memcmp(bytes, signatures[i][0], size) == 0) {
            return signatures[i][1];
        }
    }
    return length == 0 ? "the file is empty"
                       : "this is no output of dmpmqmsg, amqsbcg or RFHUtil, no hex dump, and "
                         "starts with no MQ structure; for bare message data, give --format";
}

/* Looks at a copy of the start, so that the input itself stays as it is for the binary reader. */
static reader_t probe_text(const input_t *input)
{
    input_t probe;

    input_open(&probe, input->job, NULL);
    probe.ended = true;
    g_byte_array_append(probe.buffer, input->buffer->data, input->buffer->len);
    input_start_text(&probe);
    reader_t reader = input->job->spelling ? NULL : text_reader(&probe);

    /* A long dump is read line by line, to spare memory. */
    if ((reader == NULL || (reader == read_hex_dump && input->ended)) && looks_spelled(&probe)) {
        reader = read_spelled;
    }

    input_close(&probe);
    return reader;
}

static void read_input(input_t *input)
{
    job_t *job = input->job;
    unsigned errors = job->errors;
    size_t length;
    const uint8_t *start = input_peek(input, LOOK_AHEAD, &length);
    bool is_binary =
        g_strcmp0(job->spelling, "raw") == 0 || starts_binary_record(job, start, length);
    bool is_text = !is_binary && input_is_text(input);
    reader_t reader = is_text ? probe_text(input) : NULL;

    if (job->errors > errors) {
        return;
    }
    if (job->spelling && !is_binary && reader == NULL) {
        job_error(job, 0, "this cannot be read as %s", job->spelling);
    } else if (is_binary || (reader == NULL && job->format)) {
        read_binary(input);
    } else if (reader || (is_text && !input->ended)) {
        /* A trace or an FDC may go on for long before its first dump. */
        input_start_text(input);
        (reader ? reader : read_hex_dump)(input);
    } else {
        job_error(job, is_text && length > 0, "%s", why_unknown(start, length));
    }
}

void read_file(job_t *job, FILE *file)
{
    input_t input;

    input_open(&input, job, file);
    input_unpack(&input);
    read_input(&input);
    input_close(&input);
}
