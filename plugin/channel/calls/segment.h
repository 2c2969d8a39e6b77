/* One transmission segment while it is dissected.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_SEGMENT_H
#define MQ_SEGMENT_H

#include "channel/calls/state.h"
#include "tree/expert.h"
#include "tree/label.h"
#include "tree/reader.h"

/* The traits of a segment type. */
enum {
    MQ_IS_CALL = 0x01, /* it starts with an API header, and has a reply */
    MQ_IS_XA = 0x02,   /* that header has the fields of X/Open */
    MQ_IS_REPLY = 0x04,
    MQ_MAY_BE_SPLIT = 0x08, /* the flags First and Last have a meaning */
    MQ_USES_HANDLE = 0x10,  /* its Hobj names an open object */
};

struct mq_segment {
    mq_span_t at; /* what is still unread of the body */
    mq_struct_t tsh;
    int type;
    const char *type_name; /* NULL if the type is unknown */
    int flags;
    unsigned traits;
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

#endif
