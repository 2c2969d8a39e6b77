/* MQRFH, version 1 of the rules and formatting header.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_RFH_H
#define MQ_RFH_H

#include "message/chain.h"

void mq_rfh_rest(mq_header_t *header);

#endif
