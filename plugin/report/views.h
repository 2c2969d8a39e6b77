/* The overview for people. Both results are in its pool.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_VIEWS_H
#define MQ_VIEWS_H

#include "report/overview.h"

/* For a terminal of that width. */
const char *mq_overview_text(const mq_overview_t *overview, int width);

/* Its part of a page of HTML, which needs no network. A page starts with mq_page_start. */
const char *mq_overview_page(const mq_overview_t *overview);
const char *mq_page_start(wmem_allocator_t *pool);

#endif
