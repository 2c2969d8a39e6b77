/* A preference table that gives bodies a target, by their queue and one more name.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_ROUTES_H
#define MQ_ROUTES_H

#include "preferences.h"

typedef struct {
    char *queue;
    char *qualifier;
    char *target;
} mq_route_t;

typedef struct {
    const char *name;
    const char *file; /* in the profile; -o uat: takes either */
    const char *preference;
    const char *title;
    const char *about;
    const char *qualifier; /* the heading of its column */
    const char *target;
    const char *target_about;
    void (*on_change)(void); /* if it is set, the table defines fields */
    void (*on_reset)(void);

    mq_route_t *rows;
    unsigned count;
} mq_routes_t;

void mq_register_routes(module_t *module, mq_routes_t *table);

/* The first row that matches, or NULL. */
const mq_route_t *mq_route(const mq_routes_t *table, const char *queue, const char *qualifier);

#endif
