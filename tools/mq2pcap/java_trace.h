/* Traces of IBM's Java and JMS clients, which hold each segment in clear.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_JAVA_TRACE_H
#define MQ_JAVA_TRACE_H

#include "input.h"

/* What a line says about the dump that follows it. */
typedef struct {
    char connection[sizeof "@12345678"]; /* empty if the dump is of something else */
    bool is_received;
    int64_t time;  /* in microseconds since 1970 */
    size_t length; /* 0 until a line has given it */
    size_t stale;  /* bytes at the start of the dump that had been received before */
} traffic_t;

/* Whether the line comes from a class of the client. */
bool is_java_trace_line(const char *line);

/* The thread of a line, or NULL if the line is not one of such a trace. Free it. */
char *java_thread_of(const char *line);

/* Takes in a line that is not part of a dump. */
void java_trace_text(traffic_t *traffic, const char *line);

/* Writes the bytes as packets of their connection. Those that the trace left out are a cut. */
void java_trace_write(job_t *job, const traffic_t *traffic, const GByteArray *bytes);

/* The first time in a file; 0 if it is no such trace. */
int64_t java_trace_start(job_t *job, FILE *file);

/* Reads a trace for the lines that close its sockets, which alone have their addresses and ports.
 */
void java_trace_find_sockets(job_t *job, const char *path);

#endif
