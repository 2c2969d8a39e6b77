/* A pcap stays one, and all other formats become pcapng. The copy gets interfaces of its own,
 * because those of the original carry names and comments.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "frames.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "tools/captures/reader.h"
#include "tools/support/terminal.h"

#include <wiretap/wtap_opttypes.h>

#define NANOSECOND_DIGITS 9

typedef struct {
    uint32_t number; /* in its section of the original */
    int encapsulation;
} interface_t;

static uint32_t interface_of(frames_t *frames, const wtap_rec *record)
{
    const wtap_packet_header *header = &record->rec_header.packet_header;
    interface_t wanted = {record->presence_flags & WTAP_HAS_INTERFACE_ID ? header->interface_id : 0,
                          header->pkt_encap};

    for (uint32_t i = 0; i < frames->interfaces->len; i++) {
        if (memcmp(&g_array_index(frames->interfaces, interface_t, i), &wanted, sizeof wanted) ==
            0) {
            return i;
        }
    }
    return g_array_append_val(frames->interfaces, wanted)->len - 1;
}

static GArray *describe_interfaces(const frames_t *frames)
{
    GArray *blocks = g_array_new(FALSE, FALSE, sizeof(wtap_block_t));

    for (unsigned i = 0; i < frames->interfaces->len; i++) {
        wtap_block_t block = wtap_block_create(WTAP_BLOCK_IF_ID_AND_INFO);
        wtapng_if_descr_mandatory_t *facts = wtap_block_get_mandatory_data(block);

        facts->wtap_encap = g_array_index(frames->interfaces, interface_t, i).encapsulation;
        facts->time_units_per_second = 1000000000;
        facts->tsprecision = WTAP_TSPREC_NSEC;
        facts->snap_len = WTAP_MAX_PACKET_SIZE_STANDARD;
        wtap_block_add_uint8_option(block, OPT_IDB_TSRESOL, NANOSECOND_DIGITS);
        g_array_append_val(blocks, block);
    }
    return blocks;
}

static wtap_dumper *start_copy(const frames_t *frames, wtap *original, FILE *file, int *error)
{
    int type = wtap_file_type_subtype(original);
    bool is_pcap =
        type == wtap_pcap_file_type_subtype() || type == wtap_pcap_nsec_file_type_subtype();
    wtapng_iface_descriptions_t interfaces = {describe_interfaces(frames)};
    wtap_dump_params settings = {.encap = is_pcap                   ? wtap_file_encap(original)
                                          : frames->interfaces->len ? WTAP_ENCAP_PER_PACKET
                                                                    : WTAP_ENCAP_ETHERNET,
                                 .snaplen = (int)wtap_snapshot_length(original),
                                 .tsprec = is_pcap ? wtap_file_tsprec(original) : WTAP_TSPREC_NSEC,
                                 .idb_inf = &interfaces};
    char *details = NULL;
    wtap_dumper *dumper =
        wtap_dump_fdopen(dup(fileno(file)), is_pcap ? type : wtap_pcapng_file_type_subtype(), 0,
                         &settings, error, &details);

    wtap_block_array_free(interfaces.interface_data);
    g_free(details);
    return dumper;
}

/* Of the record, only its time and its lengths stay. */
static void strip(frames_t *frames, wtap_rec *record)
{
    wtap_packet_header *header = &record->rec_header.packet_header;

    header->interface_id = interface_of(frames, record);
    memset(&header->pseudo_header, 0, sizeof header->pseudo_header);
    frames->dropped += wtap_block_count_option(record->block, OPT_COMMENT);
    g_clear_pointer(&record->block, wtap_block_unref);
    record->presence_flags = WTAP_HAS_TS | WTAP_HAS_CAP_LEN | WTAP_HAS_INTERFACE_ID;
}

bool read_frames(frames_t *frames, void (*visit)(void *context, const frame_t *frame),
                 void *context, output_t *output)
{
    GByteArray *copy = g_byte_array_new();
    reader_t reader;
    int error = reader_open(&reader, frames->source->path, false) ? 0 : EIO;
    wtap_dumper *dumper =
        output && !error ? start_copy(frames, reader.file, output->file, &error) : NULL;

    frames->dropped = 0;
    frames->interfaces =
        output ? frames->interfaces : g_array_new(FALSE, FALSE, sizeof(interface_t));
    for (const uint8_t *data; !error && (data = reader_next(&reader)) != NULL;) {
        const wtap_packet_header *header = &reader.record.rec_header.packet_header;

        if (reader.record.rec_type != REC_TYPE_PACKET) {
            frames->dropped++;
            continue;
        }
        memset(g_byte_array_set_size(copy, header->caplen + 1)->data, 0, header->caplen);
        visit(context, &(frame_t){reader.frames, header->pkt_encap, data, header->caplen,
                                  header->len, copy->data});
        strip(frames, &reader.record);
        if (dumper) {
            reader_dump(&reader, dumper, copy->data, &error);
        }
        show_progress("%s: %u packets", output ? "writing" : "reading", reader.frames);
    }
    if (dumper) {
        wtap_dump_close(dumper, NULL, error ? &(int){0} : &error, &(char *){NULL});
    }
    if (error) {
        complain("%s: error: %s", output ? output->name : frames->source->name,
                 wtap_strerror(error));
    }
    reader_close(&reader);
    g_byte_array_unref(copy);
    return error == 0;
}
