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
    struct gzFile_s *unpacker; /* NULL if the bytes are taken as they are */
    int unpacker_status;       /* its first error */

    /* For text. */
    const char *marked[2];
    struct UConverter *converter; /* NULL unless it is UTF-16 or UTF-32 */
    bool is_ebcdic;
    char line_end;
    GString *line;
    unsigned line_number;
} input_t;

void input_open(input_t *input, job_t *job, FILE *file);
void input_close(input_t *input);

/* The unconsumed bytes: at least so many, unless the input ends before. */
const uint8_t *input_peek(input_t *input, size_t wanted, size_t *length);
void input_skip(input_t *input, size_t length);

/* Whether what it yields is text. */
bool input_is_text(input_t *input);

/* What the input may be in, ended by NULL. A byte-order mark decides. Without one, the caller tries
 * each until it finds the keywords of a dump. */
const char *const *input_encodings(input_t *input);

/* From here on, yields UTF-8 for UTF-16 and Latin-1 for EBCDIC. */
void input_start_text(input_t *input, const char *encoding);

/* Opens a copy of the input's start as text, and leaves the input as it is. */
void input_open_probe(input_t *probe, const input_t *input, const char *encoding);

/* The next line without its end and its indentation, or NULL. The caller may change it. */
char *input_line(input_t *input);

/* The same for a line of the caller's. */
char *unindented(char *line);

/* Undoes what web pages do to blanks and quotes, and drops what terminals and pagers add. */
void straighten(char *line);

/* Warns, once for each message, that the current line has starred-out bytes. */
void note_masked_bytes(const input_t *input, message_t *message);

#endif
