/* MQMDE, the descriptor extension.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_MDE_H
#define MQ_MDE_H

#include "message/chain.h"

void mq_mde_rest(mq_header_t *header);

#endif
