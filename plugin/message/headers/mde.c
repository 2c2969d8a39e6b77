/* Lets an MQMDE stand in for the fields that a version 1 MQMD lacks.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "message/headers/variable_parts.h"

#include "message/descriptor.h"
#include "tree/show.h"

static void show_as_part_of_descriptor(const mq_struct_t *mde)
{
    for (mq_field_t field = MQMDE_GroupId; field <= MQMDE_OriginalLength; field++) {
        const proto_item *last = mq_last_item(mde->span);

        mq_show_field(mq_field_span(mde, field), MQMD_GroupId + (field - MQMDE_GroupId));
        if (mq_last_item(mde->span) != last) {
            proto_item_set_hidden(mq_last_item(mde->span));
        }
    }
}

void mq_mde_rest(mq_header_t *header)
{
    /* A descriptor that has a place of its own leaves the MQMDE as mere data. */
    if (header->message->placement.owner == NULL) {
        mq_place_in_group(header->message, header->fixed, MQMDE_GroupId);
        if (header->message->descriptor) {
            show_as_part_of_descriptor(header->fixed);
        }
    }
}
