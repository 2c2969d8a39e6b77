/* What happened in the whole capture, as sections of rows. It needs the first pass to be over.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_OVERVIEW_H
#define MQ_OVERVIEW_H

#include "compat.h"

typedef struct {
    const char *key; /* NULL after the last cell of a row */
    enum { MQ_CELL_TEXT, MQ_CELL_NUMBER, MQ_CELL_SECONDS, MQ_CELL_BOOLEAN } kind;
    const char *text; /* NULL if it is not known */
    int64_t number;   /* seconds are in nanoseconds, and negative if they are not known */
} mq_cell_t;

typedef struct mq_overview mq_overview_t;

struct mq_overview {
    wmem_allocator_t *pool;

    /* The title is NULL for what only a chart needs. */
    void (*start_section)(mq_overview_t *overview, const char *key, const char *title);
    void (*add_row)(mq_overview_t *overview, const mq_cell_t *cells);
};

void mq_write_overview(mq_overview_t *overview);

#endif
