/* The table ibmmq_copybooks, and the fields ibmmq.record.* that its copybooks define.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_COPYBOOKS_H
#define MQ_COPYBOOKS_H

#include "message/cobol/data_item.h"
#include "preferences.h"

void mq_register_copybooks(module_t *module);

bool mq_has_copybooks(void);

/* That of the first row that matches, or NULL. Either name may be NULL. */
const mq_copybook_t *mq_copybook_for(const char *queue, const char *program);

#endif
