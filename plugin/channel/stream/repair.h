/* With the preference repair_tcp, gets the packets that TCP hands to no dissector.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_REPAIR_H
#define MQ_REPAIR_H

void mq_register_repair(void);

/* Once the preferences have been read or changed. */
void mq_apply_repair(void);

#endif
