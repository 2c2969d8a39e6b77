/* Gives the plugin the packets that TCP withholds, with the preference ibmmq.repair_tcp.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_REPAIR_H
#define MQ_REPAIR_H

#include "compat.h"

/* For a frame of TCP, after all dissectors. */
void mq_repair(tvbuff_t *tvb, packet_info *pinfo, proto_tree *tree);

/* The ids of the fields that it needs in the tree; NULL while it is off. */
GArray *mq_fields_for_repair(void);

#endif
