/* MQDLH, the dead-letter header.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_DLH_H
#define MQ_DLH_H

#include "message/chain.h"

void mq_dlh_rest(mq_header_t *header);

#endif
