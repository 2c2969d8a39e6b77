/* Gives items their sizes and slack bytes, as IBM's compilers do.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_LAYOUT_H
#define MQ_LAYOUT_H

#include "message/cobol/data_item.h"

bool mq_lay_out(mq_loader_t *loader, mq_copybook_t *copybook);

#endif
