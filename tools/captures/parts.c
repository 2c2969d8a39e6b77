/* Reads one file of a joined capture.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "tools/captures/parts.h"

#include "common/digest.h"
#include "tools/captures/writer.h"

static uint64_t end_digest(const frame_t *frame, const layers_t *layers, size_t side)
{
    return mq_digest(load16(frame->data + layers->transport + 2 * side),
                     frame->data + layers->addresses + side * layers->address_size,
                     layers->address_size);
}

static bool find_segment(const frame_t *frame, segment_t *segment)
{
    layers_t layers = find_layers(frame);

    if (layers.transport == ABSENT || layers.payload == ABSENT) {
        return false;
    }
    segment->frame = frame->number;
    segment->sender = end_digest(frame, &layers, 0);
    segment->receiver = end_digest(frame, &layers, 1);
    segment->header = frame->data + layers.transport;
    segment->is_to_lower_port = load16(segment->header + 2) < load16(segment->header);
    segment->payload = frame->data + MIN(layers.payload, frame->captured);
    segment->captured = MAX(MIN(layers.end, frame->captured), layers.payload) - layers.payload;
    segment->length = layers.end - layers.payload;
    return true;
}

void read_part(join_t *join, part_t *part,
               void (*visit)(void *context, part_t *part, const segment_t *segment), void *context)
{
    reader_t reader;
    bool is_open = reader_open(&reader, part->source.path, false);

    part->packets = 0;
    for (const uint8_t *data; is_open && (data = reader_next(&reader)) != NULL;) {
        const wtap_packet_header *header = &reader.record.rec_header.packet_header;
        segment_t segment = {.time = time_of_record(&reader.record)};

        if (reader.record.rec_type != REC_TYPE_PACKET) {
            continue;
        }
        interface_of(&join->interfaces, &reader.record);
        part->first = part->packets ? MIN(part->first, segment.time) : segment.time;
        part->last = part->packets++ ? MAX(part->last, segment.time) : segment.time;
        if (find_segment(&(frame_t){reader.frames, header->pkt_encap, data, header->caplen,
                                    header->len, NULL},
                         &segment)) {
            visit(context, part, &segment);
        }
    }
    reader_close(&reader);
}
