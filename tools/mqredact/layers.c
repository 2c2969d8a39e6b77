/* Ethernet, VLAN, Linux cooked, loopback and raw IP; IPv4 and IPv6; TCP.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "layers.h"

#include <string.h>

#include <wiretap/wtap.h>

#include "common/exported_pdu.h"

#define VLAN_TAG_SIZE 4
#define MOST_VLAN_TAGS 3
#define FRAGMENT_BITS 0x3FFF

enum { TYPE_IPV4 = 0x0800, TYPE_IPV6 = 0x86DD, TYPE_VLAN = 0x8100, TYPE_OUTER_VLAN = 0x88A8 };

typedef struct {
    int encapsulation;
    uint32_t size;
    uint32_t type; /* where the EtherType is */
    uint32_t macs;
    uint32_t macs_size;
} link_t;

static const link_t links[] = {
    {WTAP_ENCAP_NULL, 4, ABSENT, 0, 0}, /* BSD's loopback, which Npcap uses too */
    {WTAP_ENCAP_LOOP, 4, ABSENT, 0, 0},    {WTAP_ENCAP_ETHERNET, 14, 12, 0, 12},
    {WTAP_ENCAP_SLL, 16, 14, 6, 8},        {WTAP_ENCAP_SLL2, 20, 0, 12, 8},
    {WTAP_ENCAP_RAW_IP, 0, ABSENT, 0, 0},  {WTAP_ENCAP_RAW_IP4, 0, ABSENT, 0, 0},
    {WTAP_ENCAP_RAW_IP6, 0, ABSENT, 0, 0},
};

static bool has(const frame_t *frame, uint32_t offset, size_t size)
{
    return offset <= frame->captured && size <= frame->captured - offset;
}

static bool starts_with(const frame_t *frame, const char *tags, size_t size)
{
    return frame->encapsulation == WTAP_ENCAP_WIRESHARK_UPPER_PDU && has(frame, 0, size) &&
           memcmp(frame->data, tags, size) == 0;
}

/* Returns whether IP may follow. */
static bool find_link(const frame_t *frame, layers_t *layers)
{
    const link_t *link = links;

    while (link < links + G_N_ELEMENTS(links) && link->encapsulation != frame->encapsulation) {
        link++;
    }
    if (link == links + G_N_ELEMENTS(links) || !has(frame, 0, link->size)) {
        return false;
    }
    uint16_t type = link->type == ABSENT ? TYPE_IPV4 : load16(frame->data + link->type);

    layers->link_end = link->size;
    layers->macs = link->macs;
    layers->macs_size = link->macs_size;
    for (int tags = 0; tags < MOST_VLAN_TAGS && (type == TYPE_VLAN || type == TYPE_OUTER_VLAN) &&
                       has(frame, layers->link_end, VLAN_TAG_SIZE);
         tags++) {
        type = load16(frame->data + layers->link_end + 2);
        layers->link_end += VLAN_TAG_SIZE;
    }
    return type == TYPE_IPV4 || type == TYPE_IPV6;
}

/* With segmentation offload, a length may be 0. */
static void find_ip(const frame_t *frame, layers_t *layers)
{
    uint32_t start = layers->link_end;
    const uint8_t *ip = frame->data + start;
    uint32_t length = 0;

    if (has(frame, start, IPV4_HEADER_SIZE) && *ip >> 4 == 4 &&
        (*ip & 0xF) * 4 >= IPV4_HEADER_SIZE && has(frame, start, (size_t)(*ip & 0xF) * 4)) {
        length = load16(ip + 2);
        layers->addresses = start + 12;
        layers->address_size = 4;
        layers->protocol = ip[9];
        layers->transport = load16(ip + 6) & FRAGMENT_BITS ? ABSENT : start + (*ip & 0xF) * 4;
    } else if (has(frame, start, IPV6_HEADER_SIZE) && *ip >> 4 == 6) {
        length = load16(ip + 4) ? IPV6_HEADER_SIZE + load16(ip + 4) : 0;
        layers->addresses = start + 8;
        layers->address_size = IPV6_ADDRESS_SIZE;
        layers->protocol = ip[6];
        layers->transport = start + IPV6_HEADER_SIZE;
    } else {
        return;
    }
    layers->ip = start;
    layers->end = length ? MIN(start + length, layers->end) : layers->end;
}

layers_t find_layers(const frame_t *frame)
{
    layers_t layers = {.ip = ABSENT,
                       .transport = ABSENT,
                       .payload = ABSENT,
                       .end = MAX(frame->length, frame->captured)};

    if (starts_with(frame, MESSAGE_TAGS, MESSAGE_TAGS_SIZE)) {
        layers.link_end = layers.payload = MESSAGE_TAGS_SIZE;
    } else if (starts_with(frame, IP_TAGS, IP_TAGS_SIZE)) {
        layers.link_end = IP_TAGS_SIZE;
        find_ip(frame, &layers);
    } else if (find_link(frame, &layers)) {
        find_ip(frame, &layers);
    }
    bool is_tcp = layers.protocol == PROTOCOL_TCP;
    uint32_t least = is_tcp ? TCP_HEADER_SIZE : UDP_HEADER_SIZE;

    if (!has(frame, layers.transport, least) || layers.transport + least > layers.end) {
        layers.transport = ABSENT;
    } else if (is_tcp) {
        uint32_t size = (frame->data[layers.transport + 12] >> 4) * 4U;

        layers.payload = MIN(layers.transport + MAX(size, TCP_HEADER_SIZE), layers.end);
    }
    return layers;
}
