/* MQI structures that are followed by records and strings, which they find by offset.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_MQI_STRUCTURES_H
#define MQ_MQI_STRUCTURES_H

#include "channel/calls/segment.h"
#include "tree/extents.h"

/* Reads a structure with its MQCHARV strings. */
bool mq_read_with_strings(mq_span_t *at, mq_field_t id, mq_struct_t *structure);

/* Reads an MQOD with all that follows it, and learns the object's name. If later is given,
 * ResObjectString is entered there instead of being stepped over. */
bool mq_read_od(mq_segment_t *segment, mq_span_t *at, mq_struct_t *od, mq_extents_t *later);

/* The MQOD, if there is one, names the destinations of the records. */
bool mq_read_pmo(mq_segment_t *segment, mq_span_t *at, mq_struct_t *pmo, mq_struct_t *od);

/* Reads an MQSD with its strings, and learns the topic. */
bool mq_read_sd(mq_segment_t *segment, mq_span_t *at);

#endif
