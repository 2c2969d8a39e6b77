/* Joins segments in Offset order, whatever order they come in.
 *
 * It is not confirmed whether the headers of a segment count towards Offset, so the next segment
 * is looked for both ways. That is why epan's reassembly, which needs the offsets, is not used.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "message/segmentation.h"

#include <string.h>

#include "message/descriptor.h"
#include "message/reassembly.h"
#include "tree/expert.h"

typedef struct piece {
    struct piece *next;
    struct piece *previous;
    struct piece *replaced; /* an earlier one with the same Offset */
    struct logical *logical;
    const uint8_t *bytes;
    int length;
    int header_length;
    uint32_t offset;
    uint32_t frame;
    bool last;
} piece_t;

/* A message that is put, sent on and got is joined three times. */
typedef struct {
    const char *channel;
    uint8_t group_id[MQ_ID_SIZE];
    int32_t sequence;
    uint32_t route;
    int64_t hobj; /* in logical order, which has no GroupId yet; wide, so that no padding follows */
} logical_key_t;

typedef struct logical {
    logical_key_t key;
    wmem_map_t *pieces; /* by Offset */
    piece_t *first;
    piece_t *reached; /* the end of the run that has no gaps from the first */
    int length;       /* of that run */
    uint32_t next_in_order;
    mq_declared_t declared;
    mq_jms_body_t jms_body;
    const piece_t *completed_by;
    bool too_large;
} logical_t;

static unsigned hash_key(const void *key)
{
    return wmem_strong_hash(key, sizeof(logical_key_t));
}

static gboolean same_key(const void *left, const void *right)
{
    return memcmp(left, right, sizeof(logical_key_t)) == 0;
}

static wmem_map_t *open_messages(mq_capture_t *capture)
{
    return mq_map(&capture->open_logical_messages, hash_key, same_key);
}

bool mq_is_segment(const mq_message_t *message)
{
    const mq_placement_t *placement = &message->placement;
    bool last = placement->flags & MQMF_LAST_SEGMENT;

    if (!last && !(placement->flags & MQMF_SEGMENT)) {
        return false;
    }
    return mq_message_type(message) != MQMT_REPORT &&
           (!last || placement->offset != 0 || message->origin.logical_order);
}

static logical_key_t key_of(const mq_message_t *message)
{
    const mq_origin_t *origin = &message->origin;
    logical_key_t key = {.channel = origin->channel, .route = origin->route};

    if (origin->logical_order) {
        key.sequence = ~origin->series;
        key.hobj = origin->hobj;
    } else {
        key.sequence = message->placement.sequence;
        memcpy(key.group_id, message->placement.group_id, MQ_ID_SIZE);
    }
    return key;
}

static logical_t *find_or_open(mq_capture_t *capture, const logical_key_t *key)
{
    logical_t *logical = wmem_map_lookup(open_messages(capture), key);

    if (logical == NULL) {
        logical = wmem_new0(mq_capture_pool(), logical_t);
        logical->pieces = mq_new_number_map();
        logical->key = *key;
        wmem_map_insert(open_messages(capture), &logical->key, logical);
    }
    return logical;
}

static piece_t *piece_after(const logical_t *logical, const piece_t *piece)
{
    uint32_t end = piece->offset + (uint32_t)piece->length;
    piece_t *next = wmem_map_lookup(logical->pieces, GUINT_TO_POINTER(end));

    if (next == NULL || next == piece) {
        next = wmem_map_lookup(logical->pieces,
                               GUINT_TO_POINTER(end + (uint32_t)piece->header_length));
    }
    return next && next->offset > piece->offset ? next : NULL;
}

static void extend_run(logical_t *logical)
{
    piece_t *next = logical->reached ? piece_after(logical, logical->reached) : logical->first;

    while (next && !(logical->reached && logical->reached->last)) {
        if (next->length > MQ_MOST_JOINED_BYTES - logical->length) {
            logical->too_large = true;
            return;
        }
        if (logical->reached) {
            logical->reached->next = next;
        }
        next->previous = logical->reached;
        next->next = NULL;
        logical->reached = next;
        logical->length += next->length;
        next = piece_after(logical, next);
    }
}

static piece_t *add_piece(logical_t *logical, const mq_message_t *message, mq_span_t data)
{
    mq_bytes_t bytes = mq_bytes(data);
    piece_t piece = {
        .bytes = wmem_memdup(mq_capture_pool(), bytes.data, (size_t)bytes.length),
        .length = bytes.length,
        .header_length = message->own_header_length,
        .offset = message->origin.logical_order ? logical->next_in_order
                                                : (uint32_t)message->placement.offset,
        .logical = logical,
        .frame = data.pdu->number,
        .last = message->placement.flags & MQMF_LAST_SEGMENT,
    };
    piece_t *kept = wmem_memdup(mq_capture_pool(), &piece, sizeof piece);

    logical->next_in_order += (uint32_t)bytes.length;
    kept->replaced = wmem_map_insert(logical->pieces, GUINT_TO_POINTER(piece.offset), kept);
    if (piece.offset == 0 && logical->first == NULL) {
        logical->first = kept;
        logical->jms_body = message->jms_body;
        logical->declared = message->next;
        logical->declared.format = wmem_strdup(mq_capture_pool(), message->next.format);
        logical->declared.announcer = NULL;
    }
    extend_run(logical);
    return kept;
}

static void enter(const mq_message_t *message, mq_span_t data)
{
    mq_capture_t *capture = data.pdu->capture;
    logical_key_t key = key_of(message);
    logical_t *logical = find_or_open(capture, &key);
    piece_t *piece = add_piece(logical, message, data);

    wmem_map_insert(capture->message_segments, GUINT_TO_POINTER(message->origin.number), piece);
    logical->too_large |= wmem_map_size(logical->pieces) > MQ_MOST_PARTS;
    if (logical->too_large || (logical->reached && logical->reached->last)) {
        logical->completed_by = piece;
        wmem_map_remove(open_messages(capture), &key);
    }
}

static void cut_run_before(logical_t *logical, const piece_t *piece)
{
    for (const piece_t *cut = piece; cut; cut = cut->next) {
        logical->length -= cut->length;
    }
    logical->reached = piece->previous;
    if (piece->previous) {
        piece->previous->next = NULL;
    } else {
        logical->first = NULL;
    }
}

void mq_withdraw_segment(mq_capture_t *capture, uint32_t number)
{
    const piece_t *piece = wmem_map_remove(capture->message_segments, GUINT_TO_POINTER(number));
    logical_t *logical = piece ? piece->logical : NULL;

    if (logical == NULL || logical->too_large) {
        return;
    }
    if (piece->previous || piece == logical->first) {
        cut_run_before(logical, piece);
        logical->completed_by = NULL;
        wmem_map_insert(open_messages(capture), &logical->key, logical);
    }
    logical->next_in_order -= (uint32_t)piece->length;
    if (piece->replaced) {
        wmem_map_insert(logical->pieces, GUINT_TO_POINTER(piece->offset), piece->replaced);
    } else {
        wmem_map_remove(logical->pieces, GUINT_TO_POINTER(piece->offset));
    }
}

static mq_span_t joined(const logical_t *logical, mq_span_t last)
{
    uint8_t *bytes = wmem_alloc(last.pdu->pool, (size_t)logical->length + 1);
    mq_span_t list = mq_add_subtree(mq_nowhere(last), MQLOGICAL);
    int length = 0;

    mq_add(last, MQPARTS_Data);
    for (const piece_t *piece = logical->first; piece; piece = piece->next) {
        if (piece->length > 0) {
            memcpy(bytes + length, piece->bytes, (size_t)piece->length);
        }
        length += piece->length;
        mq_add_link(list, MQLOGICAL_Segment, piece->frame);
        mq_depend_on_frame(last.pdu->pinfo, piece->frame);
    }
    return mq_span_derived(last, (mq_bytes_t){bytes, length}, "Logical message");
}

bool mq_join_segment(mq_message_t *message, mq_span_t *data)
{
    uint32_t number = message->origin.number;

    if (data->pdu->first_pass && number != 0 && !data->pdu->incomplete &&
        !message->origin.follows_gap) {
        enter(message, *data);
    }
    const piece_t *piece =
        wmem_map_lookup(data->pdu->capture->message_segments, GUINT_TO_POINTER(number));

    if (piece == NULL) {
        return false;
    }
    const logical_t *logical = piece->logical;

    if (logical->completed_by != piece) {
        if (logical->completed_by && !logical->too_large) {
            mq_add_link(*data, MQLOGICAL_joined_in, logical->completed_by->frame);
        }
        return false;
    }
    if (logical->too_large) {
        mq_limit_reached(*data, "segments, or 128 MiB, in a logical message", MQ_MOST_PARTS);
        return false;
    }
    message->next = logical->declared;
    message->jms_body = logical->jms_body;
    *data = joined(logical, *data);
    return true;
}
