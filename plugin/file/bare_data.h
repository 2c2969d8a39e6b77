/* The dissectors ibmmq.rfh2, ibmmq.cfh and so on, for data that comes with no MQMD.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_BARE_DATA_H
#define MQ_BARE_DATA_H

void mq_register_bare_dissectors(void);

#endif
