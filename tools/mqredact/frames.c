/* Of a pcapng, only link types, the resolution of times, and packets are passed on.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "frames.h"

#include <string.h>

#include "tools/support/pcap_format.h"
#include "tools/support/terminal.h"

#define LARGEST_BLOCK (256 << 20)
#define WORD 4
#define PADDED(length) (((length) + WORD - 1) / WORD * WORD)

enum {
    SECTION_BLOCK = 0x0A0D0D0A,
    INTERFACE_BLOCK = 1,
    PACKET_BLOCK = 6,
    JOURNAL_BLOCK = 9,
    CUSTOM_BLOCK = 0xBAD,
    PRIVATE_CUSTOM_BLOCK = 0x40000BAD,
};
enum { TIME_RESOLUTION = 9, TIME_OFFSET = 14 };

/* The fixed parts of blocks, after their type and length. */
enum { SECTION_SIZE = 16, INTERFACE_SIZE = 8 };

typedef struct {
    uint32_t interface;
    uint32_t time[2];
    uint32_t captured;
    uint32_t length;
} packet_block_t;

typedef struct {
    frame_reader_t *reader;
    FILE *input;
    GByteArray *in;
    GByteArray *out;
    GArray *link_types; /* of uint32_t, by interface */
    uint32_t frames;
    uint64_t bytes;
} job_t;

static bool read_body(job_t *job, uint32_t size)
{
    show_progress(job->reader->activity, job->bytes += size, job->frames, "packets");
    g_byte_array_set_size(job->out, 0);
    return size <= LARGEST_BLOCK &&
           fread(g_byte_array_set_size(job->in, size + 1)->data, 1, size, job->input) == size;
}

static void put(const job_t *job, const void *bytes, size_t size)
{
    if (job->reader->output) {
        fwrite(bytes, 1, size, job->reader->output);
    }
}

/* Appends the copy of a packet to what is to be written. */
static void visit(job_t *job, frame_t frame, uint32_t room)
{
    unsigned start = job->out->len;

    frame.number = ++job->frames;
    frame.copy = g_byte_array_set_size(job->out, start + room)->data + start;
    memset(frame.copy, 0, room);
    job->reader->visit(job->reader->context, &frame);
}

static bool read_pcap(job_t *job, pcap_header_t header)
{
    pcap_record_t record;

    if (fread((uint8_t *)&header + WORD, sizeof header - WORD, 1, job->input) != 1) {
        return false;
    }
    put(job, &header, sizeof header);
    while (fread(&record, sizeof record, 1, job->input) == 1) {
        if (!read_body(job, record.captured)) {
            return false;
        }
        g_byte_array_append(job->out, (const uint8_t *)&record, sizeof record);
        visit(job,
              (frame_t){0, header.link_type & UINT16_MAX, job->in->data, record.captured,
                        record.length, NULL},
              record.captured);
        put(job, job->out->data, job->out->len);
    }
    return true;
}

static void copy_interface(job_t *job, uint32_t size)
{
    uint16_t option[2];

    memcpy(option, job->in->data, sizeof option);
    g_array_append_vals(job->link_types, &(uint32_t){option[0]}, 1);
    g_byte_array_append(job->out, job->in->data, INTERFACE_SIZE);
    for (uint32_t at = INTERFACE_SIZE; at + sizeof option <= size; at += WORD + PADDED(option[1])) {
        memcpy(option, job->in->data + at, sizeof option);
        bool is_of_time = (option[0] == TIME_RESOLUTION && option[1] == 1) ||
                          (option[0] == TIME_OFFSET && option[1] == sizeof(int64_t));

        if (is_of_time && at + WORD + PADDED(option[1]) <= size) {
            g_byte_array_append(job->out, job->in->data + at, WORD + PADDED(option[1]));
        }
    }
    g_byte_array_append(job->out, (const uint8_t[WORD]){0}, WORD);
}

static bool copy_packet(job_t *job, uint32_t size)
{
    packet_block_t block;

    memcpy(&block, job->in->data, sizeof block);
    if (block.interface >= job->link_types->len || block.captured > size - sizeof block) {
        return false;
    }
    job->reader->dropped += PADDED(block.captured) < size - (uint32_t)sizeof block;
    g_byte_array_append(job->out, job->in->data, sizeof block);
    visit(job,
          (frame_t){0, g_array_index(job->link_types, uint32_t, block.interface),
                    job->in->data + sizeof block, block.captured, block.length, NULL},
          PADDED(block.captured));
    return true;
}

static bool copy_block(job_t *job, uint32_t type, uint32_t size)
{
    if (type == SECTION_BLOCK && size >= SECTION_SIZE) {
        g_array_set_size(job->link_types, 0);
        g_byte_array_append(job->out, job->in->data, SECTION_SIZE);
    } else if (type == INTERFACE_BLOCK && size >= INTERFACE_SIZE) {
        copy_interface(job, size);
    } else if (type == PACKET_BLOCK) {
        return size >= sizeof(packet_block_t) && copy_packet(job, size);
    } else {
        /* tshark numbers these like packets. */
        job->frames +=
            type == JOURNAL_BLOCK || type == CUSTOM_BLOCK || type == PRIVATE_CUSTOM_BLOCK;
        job->reader->dropped++;
    }
    return true;
}

static bool read_pcapng(job_t *job)
{
    uint32_t type = SECTION_BLOCK;
    uint32_t length;

    do {
        if (fread(&length, WORD, 1, job->input) != 1 || length < 3 * WORD ||
            !read_body(job, length - 2 * WORD) || !copy_block(job, type, length - 3 * WORD)) {
            return false;
        }
        length = job->out->len + 3 * WORD;
        if (job->out->len > 0) {
            put(job, (uint32_t[]){type, length}, 2 * sizeof(uint32_t));
            put(job, job->out->data, job->out->len);
            put(job, &length, WORD);
        }
    } while (fread(&type, WORD, 1, job->input) == 1);
    return true;
}

bool read_frames(frame_reader_t *reader, FILE *input)
{
    job_t job = {reader,
                 input,
                 g_byte_array_new(),
                 g_byte_array_new(),
                 g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                 0,
                 0};
    pcap_header_t header = {0};
    bool is_whole = fread(&header.magic, WORD, 1, input) == 1 &&
                    (header.magic == SECTION_BLOCK ? read_pcapng(&job) : read_pcap(&job, header));

    g_byte_array_unref(job.in);
    g_byte_array_unref(job.out);
    g_array_unref(job.link_types);
    return is_whole;
}
