/* A packet is known by its numbers and bytes, which NAT leaves alone, and a message by its MsgId.
 * Two hosts may see one stream cut into different packets, so a connection is taken from the
 * first
 * host alone for as long as that has it.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "tools/captures/overlap.h"

#include <string.h>

#include "common/digest.h"
#include "common/identify.h"
#include "common/offsets.h"
#include "fields/constants.h"
#include "tools/captures/skew.h"

#define BYTES_COMPARED 64
#define FURTHEST_DESCRIPTOR 1024
#define MOST_SIGHTINGS 16
#define TCP_NUMBERS 4 /* the offset of the sequence and acknowledgement numbers */
#define TCP_FLAGS 13
#define TYPE_IN_TSH 9
#define TYPE_IN_TSHM 17

typedef enum { NO_STAGE, PUT, PUT_ANSWERED, TRANSFERRED, DELIVERED } stage_t;

typedef struct connection {
    uint64_t key; /* of its ends and its clock */
    uint64_t ends;
    unsigned clock;
    int64_t first;
    int64_t last;
    uint32_t packets;
    const struct connection *twin; /* the same connection in an earlier host's capture */

    /* While a twin with other addresses is being proved. */
    const struct connection *candidate;
    uint32_t matches;
    uint32_t first_match;
    uint32_t last_match;
    uint32_t last_match_there;
} connection_t;

typedef struct {
    uint64_t digest;
    int64_t time;
    connection_t *connection;
    part_t *part;
    uint32_t frame;
    uint32_t ordinal; /* in its connection */
    uint8_t stage;
    bool is_to_lower_port;
} mark_t;

typedef struct {
    GHashTable *connections;
    GArray *packets; /* of mark_t */
    GArray *messages;
    GArray *evidence;
} overlap_t;

static stage_t stage_of(const uint8_t *tsh)
{
    switch (tsh[tsh[3] == 'M' || tsh[3] == 0xD4 ? TYPE_IN_TSHM : TYPE_IN_TSH]) {
    case MQTST_MQPUT:
    case MQTST_MQPUT1:
        return PUT;
    case MQTST_MQPUT + 0x10:
    case MQTST_MQPUT1 + 0x10:
        return PUT_ANSWERED;
    case MQTST_MESSAGE_DATA:
        return TRANSFERRED;
    case MQTST_MQGET + 0x10:
    case MQTST_ASYNC_MESSAGE:
        return DELIVERED;
    default:
        return NO_STAGE;
    }
}

static bool starts_as(const uint8_t *bytes, const char *ascii, const char *ebcdic)
{
    return memcmp(bytes, ascii, strlen(ascii)) == 0 || memcmp(bytes, ebcdic, strlen(ebcdic)) == 0;
}

/* The MsgId in the first descriptor of a segment that starts the packet; NULL if there is none. */
static const uint8_t *msg_id_in(const segment_t *segment)
{
    static const uint8_t none[MQ_ID_SIZE];
    uint32_t offset = (uint32_t)mq_place(MQMD_MsgId).offset;

    for (uint32_t at = 0; at + offset + MQ_ID_SIZE <= MIN(segment->captured, FURTHEST_DESCRIPTOR);
         at += MQ_WORD) {
        const uint8_t *md = segment->payload + at;

        if (at == 0 && !starts_as(md, "TSH", "\xE3\xE2\xC8")) {
            break;
        }
        if (starts_as(md, "MD  ", "\xD4\xC4\x40\x40")) {
            return memcmp(md + offset, none, MQ_ID_SIZE) != 0 ? md + offset : NULL;
        }
    }
    return NULL;
}

static void mark_segment(void *context, part_t *part, const segment_t *segment)
{
    overlap_t *overlap = context;
    uint64_t ends = segment->sender + segment->receiver;
    connection_t fresh = {mq_mix(ends, part->clock), ends, part->clock, .first = segment->time};
    connection_t *connection = g_hash_table_lookup(overlap->connections, &fresh);
    uint64_t numbers = mq_digest((uint64_t)segment->length << CHAR_BIT | segment->header[TCP_FLAGS],
                                 segment->header + TCP_NUMBERS, 2 * sizeof(uint32_t));
    const uint8_t *msg_id = msg_id_in(segment);

    if (connection == NULL) {
        connection = g_memdup2(&fresh, sizeof fresh);
        g_hash_table_add(overlap->connections, connection);
    }
    connection->first = MIN(connection->first, segment->time);
    connection->last = MAX(connection->last, segment->time);
    mark_t mark = {mq_digest(numbers, segment->payload, MIN(segment->captured, BYTES_COMPARED)),
                   segment->time,
                   connection,
                   part,
                   segment->frame,
                   ++connection->packets,
                   NO_STAGE,
                   segment->is_to_lower_port};

    g_array_append_val(overlap->packets, mark);
    if (msg_id && (mark.stage = stage_of(segment->payload)) != NO_STAGE) {
        mark.digest = mq_digest(0, msg_id, MQ_ID_SIZE);
        g_array_append_val(overlap->messages, mark);
    }
}

#define COMPARE(one, other) (((one) > (other)) - ((one) < (other)))

static int compare_marks(const void *left, const void *right)
{
    const mark_t *one = left;
    const mark_t *other = right;

    return one->digest != other->digest ? COMPARE(one->digest, other->digest)
           : one->connection->ends != other->connection->ends
               ? COMPARE(one->connection->ends, other->connection->ends)
           : one->part->clock != other->part->clock ? COMPARE(one->part->clock, other->part->clock)
                                                    : COMPARE(one->time, other->time);
}

/* Calls the function for each run of marks with one digest. */
static void for_each_run(overlap_t *overlap, GArray *marks,
                         void (*visit)(overlap_t *overlap, const mark_t *first, const mark_t *end))
{
    for (unsigned start = 0, end = 0; start < marks->len; start = end) {
        const mark_t *first = &g_array_index(marks, mark_t, start);

        while (end < marks->len && g_array_index(marks, mark_t, end).digest == first->digest) {
            end++;
        }
        visit(overlap, first, first + (end - start));
    }
}

static void add_evidence(overlap_t *overlap, evidence_kind_t kind, const mark_t *one,
                         const mark_t *other, bool is_forward)
{
    evidence_t evidence = {
        kind, {one->part->clock, other->part->clock}, other->time - one->time, is_forward};

    g_array_append_val(overlap->evidence, evidence);
}

static void mark_as_repeat(const mark_t *mark)
{
    part_t *part = mark->part;

    part->repeats = part->repeats ? part->repeats : g_array_new(FALSE, TRUE, sizeof(bool));
    g_array_set_size(part->repeats, MAX(part->repeats->len, mark->frame + 1));
    g_array_index(part->repeats, bool, mark->frame) = true;
}

static void pair(overlap_t *overlap, const mark_t *kept, const mark_t *repeat)
{
    add_evidence(overlap, SAME_PACKET, kept, repeat, kept->is_to_lower_port);
    repeat->connection->twin = kept->connection;
    mark_as_repeat(repeat);
}

/* A packet that two hosts each have once, under different addresses: that of the earlier host. */
static const mark_t *translated(const mark_t *first, const mark_t *end)
{
    return end - first != 2 || first[0].part->clock == first[1].part->clock ||
                   first[0].connection->ends == first[1].connection->ends
               ? NULL
               : first + (first[1].part->clock < first[0].part->clock);
}

static void match_packets(overlap_t *overlap, const mark_t *first, const mark_t *end)
{
    const mark_t *kept = translated(first, end);

    if (kept) {
        const mark_t *repeat = first + (kept == first);
        connection_t *own = repeat->connection;

        own->candidate = own->candidate ? own->candidate : kept->connection;
        if (own->candidate == kept->connection) {
            own->first_match =
                own->matches++ ? MIN(own->first_match, repeat->ordinal) : repeat->ordinal;
            own->last_match = MAX(own->last_match, repeat->ordinal);
            own->last_match_there = MAX(own->last_match_there, kept->ordinal);
        }
    }
    kept = first;
    for (const mark_t *mark = first + 1; mark < end; mark++) {
        if (mark->connection->ends != kept->connection->ends) {
            kept = mark;
        } else if (mark->part->clock != mark[-1].part->clock) {
            pair(overlap, kept, mark);
        }
    }
}

/* Two connections may start alike. One connection is alike until one of the captures ends. */
static bool is_proved(const connection_t *own)
{
    return own->matches >= 3 && 2 * own->matches > own->last_match - own->first_match &&
           (own->last_match + 2 >= own->packets ||
            own->last_match_there + 2 >= own->candidate->packets);
}

static void match_translated(overlap_t *overlap, const mark_t *first, const mark_t *end)
{
    const mark_t *kept = translated(first, end);
    const mark_t *repeat = first + (kept == first);

    if (kept && repeat->connection->candidate == kept->connection &&
        is_proved(repeat->connection)) {
        pair(overlap, kept, repeat);
    }
}

/* An id that is seen very often is one that a program reuses. */
static void match_messages(overlap_t *overlap, const mark_t *first, const mark_t *end)
{
    for (const mark_t *one = first; one < end && end - first <= MOST_SIGHTINGS; one++) {
        for (const mark_t *other = first; other < end; other++) {
            if (one->part->clock >= other->part->clock) {
                continue;
            }
            if (one->stage == other->stage) {
                add_evidence(overlap, SAME_CALL, one, other, one->is_to_lower_port);
            } else if (MAX(one->stage, other->stage) > PUT_ANSWERED) {
                add_evidence(overlap, SAME_MESSAGE, one, other, one->stage < other->stage);
            }
        }
    }
}

static void mark_shared_stretches(const join_t *join, const GArray *packets)
{
    for (unsigned i = 0; i < packets->len; i++) {
        const mark_t *mark = &g_array_index(packets, mark_t, i);
        const connection_t *twin = mark->connection->twin;
        int64_t time = mark->time - join->clocks[mark->part->clock].skew +
                       (twin ? join->clocks[twin->clock].skew : 0);

        if (twin && time >= twin->first && time <= twin->last) {
            mark_as_repeat(mark);
        }
    }
}

void find_overlap(join_t *join)
{
    overlap_t overlap = {g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
                         g_array_new(FALSE, FALSE, sizeof(mark_t)),
                         g_array_new(FALSE, FALSE, sizeof(mark_t)),
                         g_array_new(FALSE, FALSE, sizeof(evidence_t))};

    for (part_t *part = join->parts; join->clock_count > 1 && part < join->parts + join->count;
         part++) {
        if (part->packets > 0) {
            read_part(join, part, mark_segment, &overlap);
        }
    }
    g_array_sort(overlap.packets, compare_marks);
    g_array_sort(overlap.messages, compare_marks);
    for_each_run(&overlap, overlap.packets, match_packets);
    for_each_run(&overlap, overlap.packets, match_translated);
    for_each_run(&overlap, overlap.messages, match_messages);
    find_skews(join, overlap.evidence);
    mark_shared_stretches(join, overlap.packets);
    g_array_unref(overlap.packets);
    g_array_unref(overlap.messages);
    g_array_unref(overlap.evidence);
    g_hash_table_destroy(overlap.connections);
}
