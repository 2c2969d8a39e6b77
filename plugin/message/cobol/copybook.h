/* Reads a copybook. No library in C does: GnuCOBOL's parser is a part of its compiler, and cb2xml
 * and Cobrix need a JVM.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_COPYBOOK_H
#define MQ_COPYBOOK_H

#include "message/cobol/data_item.h"

/* The result lives in the pool. It has either records or an error. */
mq_copybook_t *mq_read_copybook(wmem_allocator_t *pool, const char *path);

#endif
