/* Makes messages of the blocks that one thread of a trace, or a plain dump, holds.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_TRACE_H
#define MQ_TRACE_H

#include "job.h"

typedef enum {
    LABEL_NONE,
    LABEL_BUFFER,
    LABEL_BUFFER_LENGTH,
    LABEL_DATA_LENGTH,
    LABEL_OTHER
} label_t;

typedef struct {
    job_t *job;
    label_t label; /* of the next block */
    bool in_call;
    bool in_put;
    char queue[NAME_SIZE + 1];
    message_t message; /* started by its MQMD or its data; ended by what follows */
    bool has_data;
    uint8_t length[MQ_WORD]; /* of the data, as the call states it */
    bool has_length;
} trace_thread_t;

void trace_thread_init(trace_thread_t *thread, job_t *job);
void trace_thread_end(trace_thread_t *thread);

/* For each line that is no dump, and for each block, in their order. */
void trace_text(trace_thread_t *thread, const char *line);
void trace_block(trace_thread_t *thread, message_t *block);

#endif
