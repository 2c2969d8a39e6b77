/* Keeps one small entry for each time a message is seen.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "analysis/tracking.h"

#include <string.h>

#include "message/descriptor.h"
#include "message/identifiers.h"
#include "tree/clock.h"
#include "tree/ledger.h"

/* How many sightings of a request are searched for the one on the reply's conversation. */
#define MOST_HOPS 32

enum { WANTS_REPLY = 1, IS_REPORT = 2, IS_REQUEST = 4, NAMELESS = 8 };

typedef struct {
    mq_entry_t entry;
    uint64_t time;
    uint8_t msg_id[MQ_ID_SIZE];
    uint32_t conversation;
    uint32_t previous; /* the sighting of this MsgId that was entered before it */
    uint32_t original; /* the sighting that it answers, or reports on */
    uint32_t reply_frame;
} sighting_t;

static mq_ledger_t ledger = {.id = MQ_LEDGER_MESSAGES, .entry_size = sizeof(sighting_t)};
static GHashTable *by_msg_id;     /* MsgId -> its latest sighting */
static wmem_map_t *by_correl_id;  /* CorrelId -> the latest request that has it */
static wmem_map_t *report_frames; /* sighting -> frame of the first report on it */

static uint64_t hash_factors[MQ_ID_SIZE / MQ_WORD];

static sighting_t *sighting(uint32_t number)
{
    return mq_ledger_entry(&ledger, number);
}

/* The factors are random, so a capture cannot be made to collide. */
static unsigned hash_id(const void *id)
{
    uint64_t hash = 0;

    for (size_t i = 0; i < G_N_ELEMENTS(hash_factors); i++) {
        hash += hash_factors[i] * (uint32_t)mq_load_int32((const uint8_t *)id + i * MQ_WORD, true);
    }
    return (unsigned)(hash >> 32);
}

static gboolean same_id(const void *left, const void *right)
{
    return memcmp(left, right, MQ_ID_SIZE) == 0;
}

static void start_file(void)
{
    mq_ledger_reset(&ledger);
    by_msg_id = g_hash_table_new(hash_id, same_id);
    by_correl_id = wmem_map_new(wmem_file_scope(), hash_id, same_id);
    report_frames = wmem_map_new(wmem_file_scope(), g_direct_hash, g_direct_equal);
}

static void end_file(void)
{
    g_clear_pointer(&by_msg_id, g_hash_table_destroy);
}

void mq_register_tracking(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(hash_factors); i++) {
        hash_factors[i] = (uint64_t)g_random_int() << 32 | g_random_int();
    }
    register_init_routine(start_file);
    register_cleanup_routine(end_file);
}

uint32_t mq_next_sighting(const mq_pdu_t *pdu)
{
    return mq_ledger_next(&ledger, pdu);
}

static void enter_request(uint32_t number, const mq_struct_t *md)
{
    const uint8_t *correl_id = mq_raw(md, MQMD_CorrelId);

    if (sighting(number)->entry.flags & IS_REQUEST && !mq_is_no_id(correl_id)) {
        wmem_map_insert(by_correl_id, wmem_memdup(wmem_file_scope(), correl_id, MQ_ID_SIZE),
                        GUINT_TO_POINTER(number));
    }
}

void mq_name_sighting(uint32_t number, const mq_struct_t *md)
{
    const uint8_t *msg_id = mq_raw(md, MQMD_MsgId);
    sighting_t *seen = sighting(number);

    enter_request(number, md);
    if (seen->entry.flags & NAMELESS && !mq_is_no_id(msg_id)) {
        seen->entry.flags &= ~NAMELESS;
        memcpy(seen->msg_id, msg_id, MQ_ID_SIZE);
        seen->previous = GPOINTER_TO_UINT(g_hash_table_lookup(by_msg_id, msg_id));
        g_hash_table_insert(by_msg_id, seen->msg_id, GUINT_TO_POINTER(number));
    }
}

/* Of the sightings of one message, that on the given conversation, or else the first. */
static uint32_t nearest(uint32_t latest, uint32_t conversation, unsigned required_flags)
{
    uint32_t first = MQ_NO_ENTRY;

    for (int hops = 0; latest != MQ_NO_ENTRY && hops < MOST_HOPS; hops++) {
        const sighting_t *seen = sighting(latest);
        bool eligible = (seen->entry.flags & (required_flags | IS_REPORT)) == required_flags;

        if (eligible && seen->conversation == conversation) {
            return latest;
        }
        first = eligible && (first == MQ_NO_ENTRY || latest < first) ? latest : first;
        latest = seen->previous;
    }
    return first;
}

/* An answer has the request's MsgId as its CorrelId, or by agreement the request's CorrelId. */
static uint32_t find_original(const mq_struct_t *md, const sighting_t *answer)
{
    const uint8_t *correl_id = mq_raw(md, MQMD_CorrelId);
    int32_t type = mq_int(md, MQMD_MsgType);

    if (type == MQMT_REQUEST || mq_is_no_id(correl_id)) {
        return MQ_NO_ENTRY;
    }
    uint32_t latest = GPOINTER_TO_UINT(g_hash_table_lookup(by_msg_id, correl_id));
    bool says_so = type == MQMT_REPLY || type == MQMT_REPORT;

    if (latest == MQ_NO_ENTRY && says_so) {
        uint32_t request = GPOINTER_TO_UINT(wmem_map_lookup(by_correl_id, correl_id));

        latest = GPOINTER_TO_UINT(g_hash_table_lookup(by_msg_id, sighting(request)->msg_id));
        latest = latest ? latest : request;
    } else if (!says_so && same_id(correl_id, mq_raw(md, MQMD_MsgId))) {
        return MQ_NO_ENTRY;
    }
    return nearest(latest, answer->conversation, says_so ? 0 : WANTS_REPLY);
}

static void link_to_original(sighting_t *answer, const mq_struct_t *md)
{
    answer->original = find_original(md, answer);
    sighting_t *original = sighting(answer->original);
    void *key = GUINT_TO_POINTER(answer->original);

    if (answer->original == MQ_NO_ENTRY) {
        return;
    }
    if (!(answer->entry.flags & IS_REPORT)) {
        original->reply_frame = original->reply_frame ? original->reply_frame : answer->entry.frame;
    } else if (!wmem_map_contains(report_frames, key)) {
        wmem_map_insert(report_frames, key, GUINT_TO_POINTER(answer->entry.frame));
    }
}

static void enter(uint32_t number, const mq_message_t *message, uint32_t conversation,
                  bool id_pending)
{
    const mq_struct_t *md = message->descriptor;
    int32_t type = mq_message_type(message);
    sighting_t *seen = sighting(number);

    seen->time = mq_frame_time(md->span.pdu->pinfo);
    seen->conversation = conversation;
    seen->entry.flags = NAMELESS | (type == MQMT_REPORT ? IS_REPORT : 0) |
                        (type == MQMT_REQUEST ? IS_REQUEST | WANTS_REPLY : 0) |
                        (mq_is_blank(md, MQMD_ReplyToQ) ? 0 : WANTS_REPLY);
    link_to_original(seen, md);
    if (id_pending) {
        enter_request(number, md);
    } else {
        mq_name_sighting(number, md);
    }
}

static void add_links(mq_span_t tree, uint32_t number, bool named_later)
{
    const sighting_t *seen = sighting(number);
    const sighting_t *original = sighting(seen->original);

    /* An id that came with a later frame must not show in one pass what it would not in another. */
    if (!named_later && seen->previous != seen->original) {
        mq_add_link(tree, MQ_seen_in, sighting(seen->previous)->entry.frame);
    }
    if (seen->entry.flags & IS_REPORT) {
        mq_add_link(tree, MQ_report_on, original->entry.frame);
    } else if (seen->original != MQ_NO_ENTRY) {
        mq_add_link(tree, MQ_reply_to, original->entry.frame);
        mq_add_time(mq_nowhere(tree), MQ_roundtrip, mq_time_between(original->time, seen->time));
    }
    mq_add_link(tree, MQ_reply_in, seen->reply_frame);
    if (mq_wants(tree, MQ_report_in)) {
        mq_add_link(tree, MQ_report_in,
                    GPOINTER_TO_UINT(wmem_map_lookup(report_frames, GUINT_TO_POINTER(number))));
    }
}

void mq_track(const mq_message_t *message, mq_span_t tree, uint32_t conversation, bool id_pending)
{
    if (message->descriptor == NULL) {
        return;
    }
    uint32_t number = message->origin.number;

    if (mq_is_first_pass(tree.pdu)) {
        enter(number, message, conversation, id_pending);
    }
    if (mq_wants_any_of(tree, MQ)) {
        add_links(tree, number, id_pending || mq_is_no_id(mq_raw(message->descriptor, MQMD_MsgId)));
    }
}
