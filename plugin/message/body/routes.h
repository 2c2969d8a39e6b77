/* The preference table that sends bodies to a dissector by queue or Format.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_ROUTES_H
#define MQ_ROUTES_H

#include "tree/preferences.h"

void mq_register_routes(module_t *module);

bool mq_has_routes(void);

/* The dissector named by the first row that matches, or NULL. */
const char *mq_route(const char *queue, const char *format);

#endif
