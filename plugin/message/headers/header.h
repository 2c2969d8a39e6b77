/* The headers of fields/formats.def: what they have in common, and their variable parts.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_HEADER_H
#define MQ_HEADER_H

#include "message/message.h"

typedef struct {
    mq_message_t *message;
    mq_struct_t *fixed;
    mq_span_t rest; /* what is still unread of the header */
    int32_t reason; /* the code of its faults */
    bool end_known; /* if not, StrucLength is wrong and rest reaches to the end of the data */
} mq_header_t;

/* For any Format that starts with MQH and is not in the table. */
extern dissector_handle_t mq_unknown_header;

void mq_register_headers(void);

/* Whether data starts with a header that can be read without the rest of its message. */
bool mq_starts_with_header(mq_span_t data);

/* Reports a structure that is valid only in the other byte order than was declared. */
void mq_check_byte_order(const mq_message_t *message, mq_struct_t *structure, mq_field_t evidence,
                         bool confirmed, int32_t reason);

/* Each reads what it can from header->rest, and moves that on. */
void mq_bridge_rest(mq_header_t *header);
void mq_dh_rest(mq_header_t *header);
void mq_dlh_rest(mq_header_t *header);
void mq_eph_rest(mq_header_t *header);
void mq_mde_rest(mq_header_t *header);
void mq_rfh_rest(mq_header_t *header);
void mq_rfh2_rest(mq_header_t *header);
void mq_rmh_rest(mq_header_t *header);
void mq_xqh_rest(mq_header_t *header);

#endif
