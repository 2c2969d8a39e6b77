/* The headers of a pcap file, in this machine's byte order.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_PCAP_FORMAT_H
#define MQ_PCAP_FORMAT_H

#include <stdint.h>

#define PCAP_MAGIC 0xA1B2C3D4
#define PCAP_NANOSECOND_MAGIC 0xA1B23C4D
#define LINKTYPE_WIRESHARK_UPPER_PDU 252
#define LARGEST_PACKET 262144

/* The tags before an exported PDU: 12 names its dissector, and 0 ends them. */
#define MESSAGE_TAGS "\0\x0C\0\x0Cibmmq.file\0\0\0\0\0\0"
#define IP_TAGS "\0\x0C\0\x04ip\0\0\0\0\0\0"
#define MESSAGE_TAGS_SIZE (sizeof MESSAGE_TAGS - 1)
#define IP_TAGS_SIZE (sizeof IP_TAGS - 1)

typedef struct {
    uint32_t magic;
    uint16_t major_version;
    uint16_t minor_version;
    uint32_t reserved[2];
    uint32_t snap_length;
    uint32_t link_type;
} pcap_header_t;

typedef struct {
    uint32_t seconds;
    uint32_t fraction;
    uint32_t captured;
    uint32_t length;
} pcap_record_t;

#endif
