/* The lines of a copybook, however the file was saved.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_SOURCE_H
#define MQ_SOURCE_H

#include "message/cobol/loader.h"

/* In UTF-8, with blanks for tabs and none at their ends; ended by NULL. NULL after an error. */
char **mq_read_source(mq_loader_t *loader, const char *path);

#endif
