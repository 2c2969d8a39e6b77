/* Lets an MQMDE stand in for the fields that a version 1 MQMD lacks.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "message/headers/mde.h"

#include "message/descriptor.h"

void mq_mde_rest(mq_header_t *header)
{
    /* A descriptor that has a place of its own leaves the MQMDE as mere data. */
    if (header->message->placement.owner == NULL) {
        mq_place_in_group(header->message, header->fixed, MQMDE_GroupId);
    }
}
