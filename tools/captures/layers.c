/* Ethernet, VLAN, Linux cooked, MPLS, loopback and raw IP; IPv4 and IPv6; VXLAN, GRE, ERSPAN and IP
 * in IP; TCP.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "tools/captures/layers.h"

#include <string.h>

#include <wiretap/wtap.h>

#include "common/exported_pdu.h"

#define TAG_SIZE 4
#define MOST_TAGS 8
#define LAST_LABEL 1

enum { FRAGMENT_HEADER_SIZE = 8, VXLAN_SIZE = 8, ERSPAN_SIZE = 8, ERSPAN_3_SIZE = 12 };
enum { VXLAN_PORT = 4789, VXLAN_PORT_OF_LINUX = 8472 };
enum { PROTOCOL_IPV4 = 4, PROTOCOL_IPV6 = 41, PROTOCOL_FRAGMENT = 44, PROTOCOL_GRE = 47 };
enum { GRE_CHECKSUM = 0x80, GRE_KEY = 0x20, GRE_SEQUENCE = 0x10 };
enum { ICMP_UNREACHABLE = 3, ICMP_TIME_EXCEEDED = 11, ICMPV6_FIRST_INFORMATION = 128 };
enum { TYPE_MPLS = 0x8847, TYPE_ETHERNET = 0x6558, TYPE_ERSPAN = 0x88BE, TYPE_ERSPAN_3 = 0x22EB };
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

static layers_t empty_layers(uint32_t start, uint32_t end)
{
    return (layers_t){.start = start,
                      .link_end = start,
                      .macs = start,
                      .ip = ABSENT,
                      .transport = ABSENT,
                      .payload = ABSENT,
                      .end = end};
}

/* Steps over tags and labels. Returns whether IP may follow. */
static bool pass_tags(const frame_t *frame, layers_t *layers, uint16_t type)
{
    for (int tags = 0; tags < MOST_TAGS && has(frame, layers->link_end, TAG_SIZE); tags++) {
        const uint8_t *tag = frame->data + layers->link_end;

        if (type == TYPE_VLAN || type == TYPE_OUTER_VLAN) {
            type = load16(tag + 2);
        } else if (type == TYPE_MPLS) {
            type = tag[2] & LAST_LABEL ? TYPE_IPV4 : TYPE_MPLS;
        } else {
            break;
        }
        layers->link_end += TAG_SIZE;
    }
    return type == TYPE_IPV4 || type == TYPE_IPV6;
}

static bool find_link(const frame_t *frame, layers_t *layers, int encapsulation)
{
    const link_t *link = links;
    uint32_t start = layers->link_end;

    while (link < links + G_N_ELEMENTS(links) && link->encapsulation != encapsulation) {
        link++;
    }
    if (link == links + G_N_ELEMENTS(links) || !has(frame, start, link->size)) {
        return false;
    }
    layers->link_end += link->size;
    layers->macs = start + link->macs;
    layers->macs_size = link->macs_size;
    return pass_tags(frame, layers,
                     link->type == ABSENT ? TYPE_IPV4 : load16(frame->data + start + link->type));
}

/* These return the length of the packet, which is 0 with segmentation offload. */
static uint32_t read_ipv4(const uint8_t *ip, layers_t *layers)
{
    layers->addresses = layers->ip + 12;
    layers->address_size = 4;
    layers->protocol = ip[9];
    layers->ip_end = layers->ip + (*ip & 0xF) * 4U;
    layers->fragment_id = load16(ip + 4);
    layers->fragment_offset = (load16(ip + 6) & 0x1FFFU) * 8;
    layers->has_more_fragments = ip[6] & 0x20;
    return load16(ip + 2);
}

static uint32_t read_ipv6(const frame_t *frame, const uint8_t *ip, layers_t *layers)
{
    const uint8_t *fragment = ip + IPV6_HEADER_SIZE;

    layers->addresses = layers->ip + 8;
    layers->address_size = IPV6_ADDRESS_SIZE;
    layers->protocol = ip[6];
    layers->ip_end = layers->ip + IPV6_HEADER_SIZE;
    if (layers->protocol == PROTOCOL_FRAGMENT && has(frame, layers->ip_end, FRAGMENT_HEADER_SIZE)) {
        layers->protocol = *fragment;
        layers->fragment_offset = load16(fragment + 2) & ~7U;
        layers->has_more_fragments = fragment[3] & 1;
        layers->fragment_id = (uint32_t)mq_load_int32(fragment + 4, false);
        layers->ip_end += FRAGMENT_HEADER_SIZE;
    }
    return load16(ip + 4) ? IPV6_HEADER_SIZE + load16(ip + 4) : 0;
}

static void find_transport(const frame_t *frame, layers_t *layers)
{
    bool is_tcp = layers->protocol == PROTOCOL_TCP;
    uint32_t least = is_tcp ? TCP_HEADER_SIZE : UDP_HEADER_SIZE;

    if (layers->fragment_offset > 0) {
        layers->payload = is_tcp && layers->ip_end <= layers->end ? layers->ip_end : ABSENT;
    } else if (has(frame, layers->ip_end, least) && layers->ip_end + least <= layers->end) {
        layers->transport = layers->ip_end;
        if (is_tcp) {
            uint32_t size = (frame->data[layers->transport + 12] >> 4) * 4U;

            layers->payload = MIN(layers->transport + MAX(size, TCP_HEADER_SIZE), layers->end);
        }
    }
}

static bool find_ip(const frame_t *frame, layers_t *layers)
{
    uint32_t start = layers->link_end;
    const uint8_t *ip = frame->data + start;
    bool is_v4 = has(frame, start, IPV4_HEADER_SIZE) && *ip >> 4 == 4 &&
                 (*ip & 0xF) * 4 >= IPV4_HEADER_SIZE && has(frame, start, (size_t)(*ip & 0xF) * 4);

    if (!is_v4 && !(has(frame, start, IPV6_HEADER_SIZE) && *ip >> 4 == 6)) {
        return false;
    }
    layers->ip = start;
    uint32_t length = is_v4 ? read_ipv4(ip, layers) : read_ipv6(frame, ip, layers);

    layers->end = length ? MIN(start + length, layers->end) : layers->end;
    find_transport(frame, layers);
    return true;
}

/* Returns whether IP may follow. ERSPAN of type I has no header, and no sequence number in GRE. */
static bool pass_gre(const frame_t *frame, layers_t *inner)
{
    const uint8_t *gre = frame->data + inner->start;
    uint16_t type = load16(gre + 2);

    inner->link_end +=
        TAG_SIZE * (1 + !!(*gre & GRE_CHECKSUM) + !!(*gre & GRE_KEY) + !!(*gre & GRE_SEQUENCE));
    if (type == TYPE_ERSPAN_3 && has(frame, inner->link_end, ERSPAN_3_SIZE)) {
        inner->link_end +=
            ERSPAN_3_SIZE + ERSPAN_SIZE * (frame->data[inner->link_end + ERSPAN_3_SIZE - 1] & 1U);
    } else if (type == TYPE_ERSPAN) {
        inner->link_end += *gre & GRE_SEQUENCE ? ERSPAN_SIZE : 0;
    } else if (type != TYPE_ETHERNET) {
        return has(frame, inner->link_end, 0) && pass_tags(frame, inner, type);
    }
    return find_link(frame, inner, WTAP_ENCAP_ETHERNET);
}

/* A tunnel counts only if it has IP inside, as its bytes could otherwise be anything. */
static bool find_tunnel(const frame_t *frame, const layers_t *outer, layers_t *inner)
{
    if (outer->transport == ABSENT || outer->has_more_fragments) {
        return false;
    }
    uint16_t port = load16(frame->data + outer->transport + 2);

    *inner = empty_layers(outer->transport + UDP_HEADER_SIZE * (outer->protocol == PROTOCOL_UDP),
                          outer->end);
    if (outer->protocol == PROTOCOL_UDP && (port == VXLAN_PORT || port == VXLAN_PORT_OF_LINUX)) {
        inner->link_end += VXLAN_SIZE;
        return find_link(frame, inner, WTAP_ENCAP_ETHERNET) && find_ip(frame, inner);
    }
    return (outer->protocol == PROTOCOL_IPV4 || outer->protocol == PROTOCOL_IPV6 ||
            (outer->protocol == PROTOCOL_GRE && pass_gre(frame, inner))) &&
           find_ip(frame, inner);
}

int find_levels(const frame_t *frame, layers_t levels[MOST_LEVELS])
{
    int count = 1;

    *levels = empty_layers(0, MAX(frame->length, frame->captured));
    if (starts_with(frame, MESSAGE_TAGS, MESSAGE_TAGS_SIZE)) {
        levels->link_end = levels->payload = MESSAGE_TAGS_SIZE;
    } else if (starts_with(frame, IP_TAGS, IP_TAGS_SIZE)) {
        levels->link_end = IP_TAGS_SIZE;
        find_ip(frame, levels);
    } else if (find_link(frame, levels, frame->encapsulation)) {
        find_ip(frame, levels);
    }
    while (count < MOST_LEVELS && find_tunnel(frame, &levels[count - 1], &levels[count])) {
        count++;
    }
    return count;
}

layers_t find_layers(const frame_t *frame)
{
    layers_t levels[MOST_LEVELS];

    return levels[find_levels(frame, levels) - 1];
}

bool find_quote(const frame_t *frame, const layers_t *outer, layers_t *quote)
{
    uint8_t type = frame->data[outer->transport];
    bool is_error = outer->protocol == PROTOCOL_ICMP
                        ? type == ICMP_UNREACHABLE || type == ICMP_TIME_EXCEEDED
                        : outer->protocol == PROTOCOL_ICMPV6 && type < ICMPV6_FIRST_INFORMATION;

    *quote = empty_layers(outer->transport + UDP_HEADER_SIZE, outer->end);
    return is_error && find_ip(frame, quote) && quote->protocol == PROTOCOL_TCP &&
           quote->fragment_offset == 0 && has(frame, quote->ip_end, QUOTED_SIZE);
}
