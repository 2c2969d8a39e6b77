/* Each packet is the tag that names the dissector ibmmq.file, an MQFILE header, and a part of the
 * message. docs/message-files.md describes the format.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "capture.h"

#include <string.h>

#include "common/identify.h"
#include "fields.h"
#include "fields/constants.h"
#include "tools/support/pcap_format.h"

#define FORMAT_VERSION 1
#define LISTING_END "</map>"

typedef struct {
    FILE *file;
    pcap_record_t record;
    size_t header_end;
    bool is_first;
    int32_t flags;
    uint8_t packet[LARGEST_PACKET];
} capture_t;

static void set_number(capture_t *capture, mq_field_t field, int32_t number)
{
    store_number(capture->packet + MESSAGE_TAGS_SIZE, field, number, false);
}

static void set_text(capture_t *capture, mq_field_t field, const char *text)
{
    store_text(capture->packet + MESSAGE_TAGS_SIZE, field, text);
}

static pcap_record_t record_of(int64_t time, size_t captured, size_t length)
{
    return (pcap_record_t){(uint32_t)(time / G_USEC_PER_SEC), (uint32_t)(time % G_USEC_PER_SEC),
                           (uint32_t)captured, (uint32_t)length};
}

static void write_packet(capture_t *capture, bool is_last)
{
    set_number(capture, MQFILE_Flags,
               capture->flags | (capture->is_first ? MQFILEF_FIRST : 0) |
                   (is_last ? MQFILEF_LAST : 0));
    capture->record.length = capture->record.captured;
    fwrite(&capture->record, sizeof capture->record, 1, capture->file);
    fwrite(capture->packet, 1, capture->record.captured, capture->file);
    capture->record.captured = (uint32_t)capture->header_end;
    capture->is_first = false;
}

static void append(capture_t *capture, const void *bytes, size_t length)
{
    for (size_t done = 0; done < length;) {
        if (capture->record.captured == LARGEST_PACKET) {
            write_packet(capture, false);
        }
        size_t size = MIN(length - done, LARGEST_PACKET - capture->record.captured);

        memcpy(capture->packet + capture->record.captured, (const uint8_t *)bytes + done, size);
        capture->record.captured += (uint32_t)size;
        done += size;
    }
}

static void write_message(job_t *job, const message_t *message)
{
    capture_t *capture = job->writer;
    bool bare = message->md_length == 0;
    size_t listing_end = message->listing->len > 0 ? strlen(LISTING_END) : 0;

    capture->record = record_of(message_put_time(message), capture->header_end, 0);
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
    const capture_t *capture = job->writer;
    pcap_record_t record = record_of(time, IP_TAGS_SIZE + captured, IP_TAGS_SIZE + length);

    fwrite(&record, sizeof record, 1, capture->file);
    fwrite(IP_TAGS, 1, IP_TAGS_SIZE, capture->file);
    fwrite(packet, 1, captured, capture->file);
}

void capture_start(job_t *job, FILE *file)
{
    static const pcap_header_t header = {
        PCAP_MAGIC, 2, 4, {0}, LARGEST_PACKET, LINKTYPE_WIRESHARK_UPPER_PDU};
    capture_t *capture = g_new0(capture_t, 1);

    fwrite(&header, sizeof header, 1, file);
    capture->file = file;
    capture->header_end = MESSAGE_TAGS_SIZE + mq_place(MQFILE).size;
    memcpy(capture->packet, MESSAGE_TAGS, MESSAGE_TAGS_SIZE);
    set_text(capture, MQFILE_StrucId, "");
    set_number(capture, MQFILE_Version, FORMAT_VERSION);
    set_number(capture, MQFILE_StrucLength, mq_place(MQFILE).size);
    job->writer = capture;
    job->write = write_message;
    job->write_ip = write_ip;
}

void capture_end(job_t *job)
{
    g_clear_pointer(&job->writer, g_free);
}
