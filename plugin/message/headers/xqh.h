/* MQXQH, the header of a message on a transmission queue.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_XQH_H
#define MQ_XQH_H

#include "message/chain.h"

void mq_xqh_rest(mq_header_t *header);

#endif
