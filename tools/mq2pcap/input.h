/* Reads a file or a pipe as bytes, or as lines of text however it was saved.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_INPUT_H
#define MQ_INPUT_H

#include <stdio.h>

#include "job.h"

/* How far ahead a reader may look to recognise something. */
#define LOOK_AHEAD ((size_t)1024 * 1024)

/* The CCSID of text files on z/OS. */
#define INPUT_EBCDIC 1047

typedef struct {
    job_t *job;
    FILE *file;
    GByteArray *buffer; /* what has been read; from position on, it is still to be consumed */
    size_t position;
    uint64_t bytes_read;
    bool ended;
    struct unpacker *unpacker; /* NULL unless it is in gzip */

    /* For text. */
    GIConv converter;    /* NULL if the bytes are used as they are */
    GByteArray *pending; /* read, but not yet converted */
    bool is_ebcdic;
    char line_end;
    GString *line;
    unsigned line_number;
} input_t;

void input_open(input_t *input, job_t *job, FILE *file);
void input_close(input_t *input);

/* From here on, yields what is inside, if the input is in gzip. With --format, that is the body. */
void input_unpack(input_t *input);

/* The unconsumed bytes: at least so many, unless the input ends before. */
const uint8_t *input_peek(input_t *input, size_t wanted, size_t *length);
void input_skip(input_t *input, size_t length);

/* Whether the input is text in some encoding. */
bool input_is_text(input_t *input);

/* From here on, yields UTF-8 for UTF-16 and Latin-1 for EBCDIC. */
void input_start_text(input_t *input);

/* The next line without its end and its indentation, or NULL. The caller may change it. */
char *input_line(input_t *input);

/* The same for a line of the caller's. */
char *unindented(char *line);

/* Undoes what web pages do to blanks and quotes, and drops what terminals and pagers add. */
void straighten(char *line);

/* Warns, once for each message, that the current line has starred-out bytes. */
void note_masked_bytes(const input_t *input, message_t *message);

#endif
