/* The protection policy that the reply to an open may have.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_POLICY_H
#define MQ_POLICY_H

#include "channel/calls/segment.h"
#include "tree/extents.h"

/* Shows the protection policy of a reply, at an offset from base, and enters it in the extents. */
void mq_read_policy(const mq_segment_t *segment, mq_span_t base, const mq_struct_t *owner,
                    mq_field_t offset_field, mq_extents_t *extents);

#endif
