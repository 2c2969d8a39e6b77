/* What is known about connections, conversations and handles.
 *
 * All of it changes on the first pass only. A segment's entry in the ledger keeps what later passes
 * need, so each function here does nothing, or just reads, when a frame is visited again.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_STATE_H
#define MQ_STATE_H

#include "analysis/event.h"
#include "tree/ledger.h"
#include "tree/reassembly.h"

#define MQ_CALL_TYPES 32

typedef struct mq_segment mq_segment_t;
typedef struct mq_history mq_history_t;

/* The entry of a segment. */
typedef struct {
    mq_entry_t entry;
    uint64_t time;
    uint32_t context;
    uint32_t peer; /* the request that it answers, or the reply to it */
} mq_exchange_t;

typedef struct {
    uint32_t context;
    uint32_t requested_by; /* the latest request for messages */
    int32_t wanted_ccsid;
    mq_run_t run;
} mq_handle_t;

/* A call, or a message between queue managers, whose last segment is still to come. */
typedef struct {
    mq_run_t run;
    int32_t identity; /* the type of the call, or the sequence number of the message */
    uint32_t context;
} mq_pending_t;

typedef struct {
    uint32_t context;
    wmem_map_t *handles;
    wmem_map_t *confirmations; /* request id -> the segment that waits for one */
    uint32_t requests[MQ_CALL_TYPES];
    mq_pending_t pending[2]; /* a request, a reply */
    mq_history_t *history;   /* of header compression; NULL until it is used */
    bool seen_from_start;
    unsigned losses_at_start;

    /* From the latest request of its kind, for the reply. */
    uint32_t put_sighting;
    int32_t buffer_length;
    int32_t wanted_ccsid;
    int32_t closing;
} mq_conversation_t;

typedef struct {
    const struct conversation *stream;
    const struct tcp_analysis *tcp; /* NULL if it does not run over TCP */
    uint32_t context;
    wmem_map_t *conversations;
    unsigned losses; /* gaps in the capture so far */
    int fap_level;   /* 0 if not known */
    bool protects_passwords;
    int technique; /* of message compression */
    int32_t sequence_wrap;
    int32_t next_sequence;  /* 0 if not known */
    uint32_t stock_runs[2]; /* the run that stock is joining: from the client, from the server */
} mq_connection_t;

void mq_register_state(void);

/* NULL on later passes. */
mq_connection_t *mq_connection_of(packet_info *pinfo);

mq_exchange_t *mq_exchange(uint32_t number);

void mq_enter_segment(mq_segment_t *segment, mq_connection_t *connection);
void mq_enter_conversation(mq_segment_t *segment, int32_t id);
void mq_forget_conversation(const mq_segment_t *segment, int32_t id);

const mq_context_t *mq_context_of(const mq_segment_t *segment);

typedef enum { MQ_FOR_SEGMENT, MQ_FOR_CONVERSATION, MQ_FOR_CONNECTION } mq_reach_t;

/* Adds the names that are neither NULL nor empty to the context. */
void mq_learn(mq_segment_t *segment, mq_reach_t reach, mq_context_t names);

/* The handle segment->hobj, made if it is new. NULL on later passes. */
mq_handle_t *mq_handle_of(const mq_segment_t *segment);

/* Takes the segment's context from its handle, or gives it to a handle. */
void mq_use_handle(mq_segment_t *segment);
void mq_bind_handle(const mq_segment_t *segment, int32_t hobj);
void mq_release_handle(const mq_segment_t *segment, int32_t hobj);

/* Names the queue of the segment and of its handle, unless they have one. */
void mq_learn_resolved_queue(mq_segment_t *segment, const char *queue);

/* What only a few segments need on later passes. */
typedef enum {
    MQ_MEMO_FAP_LEVEL,
    MQ_MEMO_PROTECTION,
    MQ_MEMO_TECHNIQUE,
    MQ_MEMO_HEADERS,
    MQ_MEMO_HAS_MSH,
    MQ_MEMO_SEQUENCE,
    MQ_MEMO_BUFFER_LENGTH,
    MQ_MEMO_WANTED_CCSID,
    MQ_MEMO_CONFUSES_STOCK,
    MQ_MEMO_COUNT
} mq_memo_t;

/* Returns the value that was given on the first pass. A pointer must be to file scope. */
const void *mq_remember_pointer(const mq_segment_t *segment, mq_memo_t memo, const void *value);
int32_t mq_remember(const mq_segment_t *segment, mq_memo_t memo, int32_t value);

#endif
