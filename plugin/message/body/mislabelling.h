/* Finds text that is plainly other than its CCSID and Encoding say.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_MISLABELLING_H
#define MQ_MISLABELLING_H

#include "tree/span.h"

/* Warns, and shows the text as it was meant. Returns whether it did. */
bool mq_check_label(mq_span_t body);

#endif
