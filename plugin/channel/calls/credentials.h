/* The segments with user ids, passwords, tokens and the data of security exits.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_CREDENTIALS_H
#define MQ_CREDENTIALS_H

#include "channel/calls/segment.h"

void mq_read_user_id(mq_segment_t *segment);
void mq_read_authentication(mq_segment_t *segment);
void mq_read_security_data(mq_segment_t *segment);

#endif
