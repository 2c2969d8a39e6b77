/* MQRMH, the header of a reference message.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_RMH_H
#define MQ_RMH_H

#include "message/chain.h"

void mq_rmh_rest(mq_header_t *header);

#endif
