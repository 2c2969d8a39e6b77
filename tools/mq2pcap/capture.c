/* Each packet is the tag that names the dissector ibmmq.file, an MQFILE header, and a part of the
 * message. docs/message-files.md describes the format.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "capture.h"

#include <string.h>

#include <pcap.h>

#include "common/identify.h"
#include "fields/constants.h"

#define LARGEST_PACKET 262144
#define FORMAT_VERSION 1
#define LISTING_END "</map>"

/* Tag 12 with 12 bytes names the dissector; tag 0 ends the tags. */
static const uint8_t tags[20] = "\0\x0C\0\x0C"
                                "ibmmq.file";

typedef struct {
    pcap_t *pcap;
    pcap_dumper_t *dumper;
    struct pcap_pkthdr record;
    size_t header_end;
    bool is_first;
    int32_t flags;
    uint8_t packet[LARGEST_PACKET];
} capture_t;

static void set_number(capture_t *capture, mq_field_t field, int32_t number)
{
    uint32_t big_endian = GUINT32_TO_BE((uint32_t)number);

    memcpy(capture->packet + sizeof tags + mq_place(field).offset, &big_endian, sizeof big_endian);
}

static void set_text(capture_t *capture, mq_field_t field, const char *text)
{
    uint8_t *place = capture->packet + sizeof tags + mq_place(field).offset;

    memset(place, ' ', mq_place(field).size);
    memcpy(place, text, MIN(strlen(text), mq_place(field).size));
}

static void write_packet(capture_t *capture, bool is_last)
{
    set_number(capture, MQFILE_Flags,
               capture->flags | (capture->is_first ? MQFILEF_FIRST : 0) |
                   (is_last ? MQFILEF_LAST : 0));
    capture->record.len = capture->record.caplen;
    pcap_dump((u_char *)capture->dumper, &capture->record, capture->packet);
    capture->record.caplen = (bpf_u_int32)capture->header_end;
    capture->is_first = false;
}

static void append(capture_t *capture, const void *bytes, size_t length)
{
    for (size_t done = 0; done < length;) {
        if (capture->record.caplen == LARGEST_PACKET) {
            write_packet(capture, false);
        }
        size_t size = MIN(length - done, LARGEST_PACKET - capture->record.caplen);

        memcpy(capture->packet + capture->record.caplen, (const uint8_t *)bytes + done, size);
        capture->record.caplen += (bpf_u_int32)size;
        done += size;
    }
}

static void write_message(job_t *job, const message_t *message)
{
    capture_t *capture = job->writer;
    bool bare = message->md_length == 0;
    size_t listing_end = message->listing->len > 0 ? strlen(LISTING_END) : 0;
    int64_t time = message_put_time(message);

    capture->record.ts = (struct timeval){time / G_USEC_PER_SEC, time % G_USEC_PER_SEC};
    capture->record.caplen = (bpf_u_int32)capture->header_end;
    capture->is_first = true;
    capture->flags = (bare ? 0 : MQFILEF_DESCRIPTOR) | (message->is_lossy ? MQFILEF_LOSSY : 0) |
                     (message->absent ? MQFILEF_ABSENT : 0);
    set_number(capture, MQFILE_Number, (int32_t)job->messages);
    set_number(capture, MQFILE_Encoding, bare ? job->encoding : 0);
    set_number(capture, MQFILE_CodedCharSetId,
               bare || message->md[0] == mq_ebcdic('M') ? job->ccsid : 0);
    set_text(capture, MQFILE_Format, bare && job->format ? job->format : "");
    set_number(capture, MQFILE_PropertiesLength, (int32_t)(message->listing->len + listing_end));
    set_number(capture, MQFILE_MissingLength, message->missing);
    set_text(capture, MQFILE_QName, message->queue);
    set_text(capture, MQFILE_QMgrName, message->qmgr);
    append(capture, &(uint32_t){GUINT32_TO_BE(message->absent)},
           message->absent ? sizeof(uint32_t) : 0);
    append(capture, message->listing->str, message->listing->len);
    append(capture, LISTING_END, listing_end);
    append(capture, message->md, message->md_length);
    append(capture, message->data->data, message->data->len);
    write_packet(capture, true);
}

static void write_ip(job_t *job, int64_t time, const uint8_t *packet, size_t captured,
                     size_t length)
{
    static const uint8_t ip_tags[12] = "\0\x0C\0\x04ip";
    static uint8_t bytes[sizeof ip_tags + UINT16_MAX];
    const capture_t *capture = job->writer;
    struct pcap_pkthdr record = {{time / G_USEC_PER_SEC, time % G_USEC_PER_SEC},
                                 (bpf_u_int32)(sizeof ip_tags + captured),
                                 (bpf_u_int32)(sizeof ip_tags + length)};

    memcpy(bytes, ip_tags, sizeof ip_tags);
    memcpy(bytes + sizeof ip_tags, packet, captured);
    pcap_dump((u_char *)capture->dumper, &record, bytes);
}

void capture_start(job_t *job, FILE *file)
{
    capture_t *capture = g_new0(capture_t, 1);

    capture->pcap = pcap_open_dead(DLT_WIRESHARK_UPPER_PDU, LARGEST_PACKET);
    capture->dumper = capture->pcap ? pcap_dump_fopen(capture->pcap, file) : NULL;
    if (capture->dumper == NULL) {
        g_error("libpcap cannot start a capture file");
    }
    capture->header_end = sizeof tags + mq_place(MQFILE).size;
    memcpy(capture->packet, tags, sizeof tags);
    set_text(capture, MQFILE_StrucId, mq_rows[MQFILE].eye_catcher);
    set_number(capture, MQFILE_Version, FORMAT_VERSION);
    set_number(capture, MQFILE_StrucLength, mq_place(MQFILE).size);
    job->writer = capture;
    job->write = write_message;
    job->write_ip = write_ip;
}

bool capture_end(job_t *job)
{
    capture_t *capture = job->writer;
    bool written =
        pcap_dump_flush(capture->dumper) == 0 && !ferror(pcap_dump_file(capture->dumper));

    pcap_dump_close(capture->dumper);
    pcap_close(capture->pcap);
    g_free(capture);
    return written;
}
