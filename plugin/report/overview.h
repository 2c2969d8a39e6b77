/* What happened in the whole capture. It needs the first pass to be over.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_OVERVIEW_H
#define MQ_OVERVIEW_H

#include "report/cells.h"

void mq_write_overview(mq_overview_t *overview);

#endif
