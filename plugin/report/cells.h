/* The overview as sections of rows of cells, which each of its forms takes in its own way.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_CELLS_H
#define MQ_CELLS_H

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

#define MQ_TEXT(key, value)                                                                        \
    {                                                                                              \
        key, MQ_CELL_TEXT, value, 0                                                                \
    }
#define MQ_NUMBER(key, value)                                                                      \
    {                                                                                              \
        key, MQ_CELL_NUMBER, NULL, value                                                           \
    }
#define MQ_SECONDS(key, value)                                                                     \
    {                                                                                              \
        key, MQ_CELL_SECONDS, NULL, (int64_t)(value)                                               \
    }
#define MQ_BOOLEAN(key, value)                                                                     \
    {                                                                                              \
        key, MQ_CELL_BOOLEAN, NULL, value                                                          \
    }
#define MQ_ADD_ROW(overview, ...)                                                                  \
    (overview)->add_row(overview, (const mq_cell_t[]){__VA_ARGS__, {0}})

#endif
