/* Folders keep their names and types, and lose their values.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_FOLDER_VALUES_H
#define MQ_FOLDER_VALUES_H

#include "redaction/filler.h"

/* Returns how many values it has overwritten. */
int mq_redact_folder(const mq_copy_t *copy, mq_span_t folder);

#endif
