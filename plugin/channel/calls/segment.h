/* One transmission segment while it is dissected, and the readers of its body.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_SEGMENT_H
#define MQ_SEGMENT_H

#include "channel/calls/state.h"
#include "tree/expert.h"
#include "tree/label.h"
#include "tree/reader.h"

struct mq_segment {
    mq_span_t at; /* what is still unread of the body */
    mq_struct_t tsh;
    int type;
    const char *type_name; /* NULL if the type is unknown */
    int flags;
    bool is_reply;
    bool joined;     /* the body was made of several segments */
    bool is_part;    /* the body is not complete yet */
    bool unexpanded; /* the rest of the body is compressed beyond our means */
    bool unanswered; /* a request that gets no reply */
    int32_t hobj;

    /* The id of its run of parts before and after it; 0 if none is open. First pass only. */
    uint32_t run_before;
    uint32_t run_after;

    /* NULL on later passes, which must change nothing. */
    mq_connection_t *connection;
    mq_conversation_t *conversation;

    uint32_t number; /* in the ledger */
    mq_exchange_t *exchange;

    mq_event_t event;
    proto_item *reason_item;
    const char *detail; /* for the Info column */
};

void mq_dissect_segment(tvbuff_t *tvb, packet_info *pinfo, proto_tree *tree,
                        mq_connection_t *connection);

/* For bytes between segments: the rest of one whose start was missed, or a wrong header. */
void mq_dissect_stray_bytes(tvbuff_t *tvb, packet_info *pinfo, proto_tree *tree,
                            mq_connection_t *connection);

/* Each reads what it can from segment->at. */
typedef void (*mq_reader_t)(mq_segment_t *segment);

/* handshake.c */
void mq_read_initial_data(mq_segment_t *segment);
void mq_read_user_id(mq_segment_t *segment);
void mq_read_authentication(mq_segment_t *segment);
void mq_read_security_data(mq_segment_t *segment);
void mq_read_connect(mq_segment_t *segment);

/* control.c */
void mq_read_status(mq_segment_t *segment);
void mq_read_ping(mq_segment_t *segment);
void mq_read_reset(mq_segment_t *segment);
void mq_read_resync(mq_segment_t *segment);
void mq_read_socket_action(mq_segment_t *segment);

/* consumer.c */
void mq_read_request_for_messages(mq_segment_t *segment);
void mq_read_async_message(mq_segment_t *segment);
void mq_read_notification(mq_segment_t *segment);

/* objects.c */
void mq_read_open(mq_segment_t *segment);
void mq_read_close(mq_segment_t *segment);
void mq_read_subscribe(mq_segment_t *segment);
void mq_read_subscription_request(mq_segment_t *segment);
void mq_read_async_status(mq_segment_t *segment);

/* put_get.c */
void mq_read_put(mq_segment_t *segment);
void mq_read_put1(mq_segment_t *segment);
void mq_read_get(mq_segment_t *segment);

/* One file each. */
void mq_read_attributes(mq_segment_t *segment);
void mq_read_message_data(mq_segment_t *segment);
void mq_read_spi(mq_segment_t *segment);
void mq_read_xa(mq_segment_t *segment);

#endif
