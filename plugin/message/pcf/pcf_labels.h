/* What the values of parameters mean, in words.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_PCF_LABELS_H
#define MQ_PCF_LABELS_H

#include "message/pcf/pcf_list.h"

/* A number that says more than its digits, such as a time; NULL for any other. */
const char *mq_pcf_meaning(wmem_allocator_t *pool, int32_t id, int64_t value);

/* What a place in a list of statistics counts, or NULL. */
const char *mq_place_in_list(int32_t id, int index, int count);

/* The call or the object that a group is about, or NULL. */
const char *mq_group_title(wmem_allocator_t *pool, mq_pcf_list_t members);

/* "AMQ9526" for 0x20009526; NULL if the digits are not those of a message. */
const char *mq_error_message_id(wmem_allocator_t *pool, int64_t error_id);

#endif
