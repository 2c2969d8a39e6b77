/* What the steps of reading a copybook share: its memory, and its first error.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_LOADER_H
#define MQ_LOADER_H

#include "compat.h"

/* A line of a file. */
typedef struct {
    const char *file;
    int line; /* 0 for the file as a whole */
} mq_where_t;

typedef struct {
    wmem_allocator_t *pool;
    const char *error; /* "FILE:LINE: cause" */
} mq_loader_t;

/* Notes the error unless there is one already, and returns false. */
bool mq_refuse(mq_loader_t *loader, mq_where_t where, const char *format, ...) G_GNUC_PRINTF(3, 4);

#endif
