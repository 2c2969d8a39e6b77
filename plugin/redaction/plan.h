/* -z ibmmq,redact[,names][,FIELD...] prints what mqredact is to put in place of each segment.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_PLAN_H
#define MQ_PLAN_H

void mq_register_redaction(void);

#endif
