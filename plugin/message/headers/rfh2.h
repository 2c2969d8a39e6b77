/* MQRFH2, the header that holds properties.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_RFH2_H
#define MQ_RFH2_H

#include "message/chain.h"

void mq_rfh2_rest(mq_header_t *header);

#endif
