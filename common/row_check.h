/* Finds rows in fields/ that the code would misread.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_ROW_CHECK_H
#define MQ_ROW_CHECK_H

#include "fields/schema.h"

/* What is wrong with the first wrong row, which is put in *row; NULL if all are right. */
const char *mq_check_rows(mq_field_t *row);

#endif
