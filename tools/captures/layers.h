/* Finds the headers below MQ in a frame. What is not known here is never copied.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_LAYERS_H
#define MQ_LAYERS_H

#include "common/integers.h"

#include <glib.h>

#define ABSENT UINT32_MAX
#define TCP_HEADER_SIZE 20
#define UDP_HEADER_SIZE 8
#define IPV4_HEADER_SIZE 20
#define IPV6_HEADER_SIZE 40
#define IPV6_ADDRESS_SIZE 16
#define MAC_SIZE 6
#define QUOTED_SIZE 8 /* of a packet, after its IP header */
#define MOST_LEVELS 4

enum { PROTOCOL_ICMP = 1, PROTOCOL_TCP = 6, PROTOCOL_UDP = 17, PROTOCOL_ICMPV6 = 58 };

typedef struct {
    uint32_t number;
    int encapsulation; /* of wiretap */
    const uint8_t *data;
    uint32_t captured;
    uint32_t length;
    uint8_t *copy; /* for mqredact: as many zeros, which are written in its place */
} frame_t;

/* Offsets in the frame. A header that is not ABSENT was captured whole. */
typedef struct {
    uint32_t start; /* of the header of the tunnel, or of the frame */
    uint32_t link_end;
    uint32_t macs; /* the first of the hardware addresses */
    uint32_t macs_size;
    uint32_t ip;
    uint32_t addresses; /* the source, and then the destination */
    uint32_t address_size;
    uint32_t ip_end;
    uint32_t fragment_id;
    uint32_t fragment_offset;
    bool has_more_fragments;
    uint32_t transport; /* ABSENT in a fragment but the first */
    uint8_t protocol;
    uint32_t payload; /* of TCP, or of a record from mq2pcap */
    uint32_t end;     /* of that on the wire, which may lie beyond what was captured */
} layers_t;

/* The layers outside each tunnel, and then those inside the last. Returns how many there are. */
int find_levels(const frame_t *frame, layers_t levels[MOST_LEVELS]);

/* The innermost of them. */
layers_t find_layers(const frame_t *frame);

/* The IP header that an ICMP error quotes; false for any other packet. */
bool find_quote(const frame_t *frame, const layers_t *outer, layers_t *quote);

static inline uint16_t load16(const uint8_t *bytes)
{
    return (uint16_t)mq_load_unsigned(bytes, 2, false);
}

#endif
