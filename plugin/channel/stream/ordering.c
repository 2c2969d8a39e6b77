/* Sequence numbers wrap, so they are only ever subtracted.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "channel/stream/ordering.h"

#include "analysis/publish.h"
#include "channel/stream/pieces.h"
#include "channel/stream/tsh.h"
#include "tree/clock.h"
#include "tree/preferences.h"

/* A gap is given up once so many packets wait behind it and the peer has acknowledged it, or once
 * they hold more than any TCP window. */
#define MOST_HELD_PACKETS 256
#define MOST_HELD_BYTES ((size_t)32 * 1024 * 1024)

/* A loss of so many bytes could hide anything. */
#define ANY_CALL_SIZE 1000003

/* Numbers that are further apart belong to different connections. */
#define FURTHEST_STEP (1 << 30)

typedef struct {
    mq_packet_t packet;
    mq_tcp_numbers_t numbers;
    int captured;
    int length;
    uint8_t data[];
} held_t;

static GPtrArray *streams;
static bool relative_numbers;

static int32_t distance(uint32_t from, uint32_t to)
{
    return (int32_t)(to - from);
}

static mq_segment_record_t *declare_gap(mq_packet_t *packet, int side, uint32_t end)
{
    mq_stream_t *stream = packet->connection->stream;
    mq_direction_t *direction = &stream->directions[side];
    int count = (int)MIN(end - direction->next, FURTHEST_STEP);

    direction->next = end;
    if (stream->is_encrypted) {
        mq_count_loss(packet->connection, side, count);
    } else {
        mq_skip(&direction->cutter, packet, side, count, MQ_LOST);
    }
    return mq_emit_gap(packet, count, MQ_LOST);
}

static void start_direction(mq_direction_t *direction, uint32_t sequence)
{
    direction->started = true;
    direction->seen = direction->next = direction->acknowledged = sequence;
}

/* The peer may acknowledge bytes that were on their way when the capture started, but only once. */
static void follow_early_ack(mq_direction_t *direction, uint32_t number)
{
    if (direction->early_acks == 0 || number != direction->next) {
        direction->next = number;
        if (++direction->early_acks == 2) {
            start_direction(direction, number);
        }
    }
}

/* A FIN takes a number of its own, so one byte is no gap. */
static void follow_ack(mq_packet_t *packet, uint32_t number)
{
    mq_direction_t *other = &packet->connection->stream->directions[!packet->side];
    int32_t ahead = distance(other->next, number);

    if (!other->started) {
        follow_early_ack(other, number);
    } else if (ahead > 1 && ahead < FURTHEST_STEP) {
        other->acknowledged = number;
        other->acknowledged_gap = declare_gap(packet, !packet->side, number);
    }
}

static void cut(mq_packet_t *packet, int offset)
{
    mq_stream_t *stream = packet->connection->stream;

    if (!stream->is_encrypted) {
        packet->is_of_tcp = true;
        mq_cut(&stream->directions[packet->side].cutter, packet, offset);
    }
}

/* In a capture that was merged from two, bytes may come after their acknowledgement. They are
 * shown, but what answered them has passed, so nothing that follows is paired with them. */
static void cut_overtaken(mq_packet_t *packet, mq_direction_t *own, int offset, int count)
{
    if (own->next != own->seen && !packet->connection->stream->is_encrypted) {
        own->cutter = (mq_cutter_t){.cause = MQ_LOST};
    }
    own->acknowledged_gap->length = MAX(own->acknowledged_gap->length - count, 0);
    cut(packet, offset);
    mq_count_loss(packet->connection, 0, ANY_CALL_SIZE);
    mq_count_loss(packet->connection, 1, ANY_CALL_SIZE);
}

static void pass_on(mq_packet_t *packet, mq_tcp_numbers_t numbers)
{
    mq_direction_t *own = &packet->connection->stream->directions[packet->side];
    int length = (int)tvb_reported_length(packet->tvb);
    uint32_t end = numbers.sequence + (uint32_t)length;

    if (numbers.acknowledges) {
        follow_ack(packet, numbers.acknowledgement);
    }
    if (!own->started && length > 0) {
        start_direction(own, numbers.sequence);
    }
    int32_t ahead = distance(own->next, numbers.sequence);

    if (own->started && (ahead > (length == 0) || (length > 0 && ahead < -FURTHEST_STEP))) {
        declare_gap(packet, packet->side, numbers.sequence);
        own->seen = own->acknowledged = numbers.sequence;
    }
    int offset = MAX(distance(numbers.sequence, own->seen), 0);

    if (offset >= length) {
        return;
    }
    if (own->acknowledged_gap && distance(numbers.sequence + offset, own->acknowledged) > 0) {
        cut_overtaken(packet, own, offset, length - offset);
    } else {
        cut(packet, offset);
        own->acknowledged_gap = NULL;
    }
    own->seen = own->next = end;
}

/* Whether all that was sent before a packet has been passed on, in both directions. */
static bool is_due(const mq_stream_t *stream, int side, mq_tcp_numbers_t numbers, int length)
{
    const mq_direction_t *own = &stream->directions[side];
    const mq_direction_t *other = &stream->directions[!side];
    int32_t acknowledged = distance(other->next, numbers.acknowledgement);

    return own->started && distance(own->next, numbers.sequence) <= (length == 0) &&
           (!numbers.acknowledges || (other->started ? acknowledged <= 1 : !other->held.length));
}

static held_t *first_held(const mq_stream_t *stream, int side)
{
    const GList *first = stream->directions[side].held.head;

    return first ? first->data : NULL;
}

static void hold(const mq_packet_t *packet, mq_tcp_numbers_t numbers)
{
    mq_direction_t *own = &packet->connection->stream->directions[packet->side];
    int captured = (int)tvb_captured_length(packet->tvb);
    held_t *held = g_malloc(sizeof *held + (size_t)captured);
    GList *before = own->held.tail;

    *held = (held_t){*packet, numbers, captured, (int)tvb_reported_length(packet->tvb)};
    tvb_memcpy(packet->tvb, held->data, 0, (size_t)captured);
    while (before && distance(numbers.sequence, ((held_t *)before->data)->numbers.sequence) > 0) {
        before = before->prev;
    }
    g_queue_insert_after(&own->held, before, held);
    own->held_bytes += sizeof *held + (size_t)captured;
}

/* The tree may point into the bytes until the frame ends, so they move to its pool. */
static void release(mq_stream_t *stream, int side, const mq_packet_t *now)
{
    mq_direction_t *direction = &stream->directions[side];
    held_t *held = g_queue_pop_head(&direction->held);
    mq_packet_t packet = mq_moved_to(held->packet, now);
    mq_tcp_numbers_t numbers = held->numbers;
    const uint8_t *data =
        wmem_memdup(now->pinfo->pool, held, sizeof *held + (size_t)held->captured);

    packet.tvb = tvb_new_child_real_data(now->tvb, data + offsetof(held_t, data),
                                         (unsigned)held->captured, held->length);
    direction->held_bytes -= sizeof *held + (size_t)held->captured;
    g_free(held);
    if (now->tree && tvb_captured_length(packet.tvb) > 0) {
        add_new_data_source(now->pinfo, packet.tvb, "Held MQ packet");
    }
    pass_on(&packet, numbers);
}

/* Of two packets that both wait, the one that does not acknowledge the other was sent first. */
static int earlier_side(const mq_stream_t *stream)
{
    const held_t *first = first_held(stream, 0);
    const held_t *second = first_held(stream, 1);

    if (first == NULL || second == NULL) {
        return first == NULL;
    }
    if (first->numbers.acknowledges &&
        distance(second->numbers.sequence, first->numbers.acknowledgement) > 0) {
        return 1;
    }
    return distance(first->numbers.sequence, second->numbers.acknowledgement) <= 0 &&
           second->packet.frame < first->packet.frame;
}

static bool must_give_up(const mq_stream_t *stream, int side)
{
    const mq_direction_t *own = &stream->directions[side];
    const mq_direction_t *other = &stream->directions[!side];
    const held_t *latest = other->held.tail ? other->held.tail->data : NULL;
    uint32_t sequence = first_held(stream, side)->numbers.sequence;
    bool may_be_resent = own->started && distance(own->next, sequence) > 1 &&
                         !(latest && distance(sequence, latest->numbers.acknowledgement) >= 0);

    return own->held_bytes + other->held_bytes > MOST_HELD_BYTES ||
           (own->held.length + other->held.length > MOST_HELD_PACKETS && !may_be_resent);
}

static void release_all(mq_stream_t *stream, const mq_packet_t *now, bool at_end)
{
    while (first_held(stream, 0) || first_held(stream, 1)) {
        int side = earlier_side(stream);
        const held_t *held = first_held(stream, side);

        if (!at_end && !is_due(stream, side, held->numbers, held->length) &&
            !must_give_up(stream, side)) {
            return;
        }
        release(stream, side, now);
    }
}

/* Only from its very start is it known where both directions begin. */
static void find_start(mq_stream_t *stream, const mq_packet_t *packet, mq_tcp_numbers_t numbers)
{
    mq_direction_t *own = &stream->directions[packet->side];
    mq_direction_t *other = &stream->directions[!packet->side];

    own->flow = mq_tcp_flow(stream->tcp, true);
    other->flow = mq_tcp_flow(stream->tcp, false);
    stream->tcp_counts_raw =
        mq_tcp_counts_raw(own->flow, numbers.sequence + tvb_reported_length(packet->tvb));
    if (relative_numbers && mq_tcp_flags(stream->tcp).syn && !stream->is_tunnelled) {
        start_direction(own, 1);
        start_direction(other, 1);
    } else if (numbers.acknowledges && mq_is_first_proposal(mq_captured_bytes(packet->tvb))) {
        start_direction(own, numbers.sequence);
        start_direction(other, numbers.acknowledgement);
    }
}

void mq_order(mq_packet_t *packet, mq_tcp_numbers_t numbers)
{
    mq_stream_t *stream = packet->connection->stream;
    bool holds = first_held(stream, 0) || first_held(stream, 1);

    if (!holds && !stream->directions[0].started && !stream->directions[1].started) {
        find_start(stream, packet, numbers);
    }
    if (!mq_preferences.repair_tcp ||
        (!holds && is_due(stream, packet->side, numbers, (int)tvb_reported_length(packet->tvb)))) {
        pass_on(packet, numbers);
        return;
    }
    hold(packet, numbers);
    release_all(stream, packet, false);
}

mq_stream_t *mq_stream_of(mq_connection_t *connection)
{
    if (connection->stream == NULL) {
        connection->stream = wmem_new0(wmem_file_scope(), mq_stream_t);
        connection->stream->connection = connection;
        connection->stream->tcp =
            conversation_get_proto_data(connection->of_epan, proto_get_id_by_filter_name("tcp"));
        g_ptr_array_add(streams, connection->stream);
    }
    return connection->stream;
}

/* Packets without data show whether the last ones with data were lost. */
static void complete_link(const mq_stream_t *stream)
{
    mq_link_t *link = stream->connection->link;
    mq_tcp_flags_t flags = mq_tcp_flags(stream->tcp);

    link->is_tls = stream->is_encrypted;
    link->is_closed = flags.fin || flags.reset;
    link->last_time = mq_nanoseconds(mq_tcp_last_time(stream->tcp));
    link->losses = stream->connection->losses;
    for (int side = 0; side < 2; side++) {
        const mq_direction_t *own = &stream->directions[side];
        uint32_t reached;
        bool known = mq_tcp_reached(own->flow, stream->directions[!side].flow, &reached);

        reached -= known && stream->tcp_counts_raw ? mq_tcp_base(own->flow) : 0;
        if (!known || (own->started && (int32_t)(reached - own->seen) > flags.fin)) {
            link->losses.sides[side]++;
        }
    }
}

/* Nothing more will come. What was waiting is dissected unseen, for later passes to show. */
static void end_first_pass(void)
{
    uint64_t end_of_capture = 0;
    wmem_allocator_t *pool = wmem_allocator_new(WMEM_ALLOCATOR_BLOCK);

    for (unsigned i = 0; streams && i < streams->len; i++) {
        mq_stream_t *stream = streams->pdata[i];
        mq_packet_t now = {.pinfo = mq_new_unseen_packet(pool, NULL),
                           .tvb = tvb_new_real_data((const uint8_t *)"", 0, 0)};

        now.shared = mq_frame(now.pinfo);
        release_all(stream, &now, true);
        mq_cut_the_rest(&stream->directions[0].cutter, &now);
        mq_cut_the_rest(&stream->directions[1].cutter, &now);
        mq_emit_unfinished_calls(stream->connection, &now);
        complete_link(stream);
        end_of_capture = MAX(end_of_capture, stream->connection->link->last_time);
        tvb_free(now.tvb);
        mq_release_packet(now.pinfo);
        wmem_free_all(pool);
    }
    wmem_destroy_allocator(pool);
    mq_conclude(end_of_capture);
}

static void free_stream(void *data)
{
    mq_stream_t *stream = data;

    g_queue_clear_full(&stream->directions[0].held, g_free);
    g_queue_clear_full(&stream->directions[1].held, g_free);
}

static void start_file(void)
{
    streams = g_ptr_array_new_with_free_func(free_stream);
    relative_numbers = mq_tcp_preference("analyze_sequence_numbers") &&
                       mq_tcp_preference("relative_sequence_numbers");
}

static void end_file(void)
{
    g_clear_pointer(&streams, g_ptr_array_unref);
}

bool mq_numbers_are_relative(void)
{
    return relative_numbers;
}

void mq_register_ordering(void)
{
    register_init_routine(start_file);
    register_cleanup_routine(end_file);
    register_postseq_cleanup_routine(end_first_pass);
}
