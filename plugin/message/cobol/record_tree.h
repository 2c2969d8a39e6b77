/* Shows a record, and what is wrong with it.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_RECORD_TREE_H
#define MQ_RECORD_TREE_H

#include "message/cobol/record.h"

/* Under the tree of the record's data. */
void mq_show_record(const mq_record_t *record);

/* The first item that would not survive a conversion of text, or NULL. */
const mq_item_t *mq_first_binary_item(const mq_reading_t *reading);

#endif
