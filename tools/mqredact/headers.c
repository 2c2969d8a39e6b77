/* Options can carry anything, so only the usual ones of TCP stay.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "headers.h"

#include <string.h>

enum { OPTION_END, OPTION_NOTHING, SEGMENT_SIZE, WINDOW_SCALE, SACK_ALLOWED, SACK, TIMESTAMPS = 8 };

/* The first bytes of the private and locally administered ranges. */
enum { PRIVATE_IPV4 = 10, PRIVATE_IPV6 = 0xFD, LOCAL_MAC = 2 };

static void copy_bytes(const frame_t *frame, uint32_t offset, size_t size)
{
    memcpy(frame->copy + offset, frame->data + offset, size);
}

static char *address_text(const uint8_t *address, size_t size)
{
    GString *text = g_string_new(NULL);

    for (size_t i = 0; i < size; i++) {
        g_string_append_printf(text, size == 4 ? "%u." : "%02x:", address[i]);
    }
    return g_string_free(g_string_truncate(text, text->len - 1), FALSE);
}

/* Addresses are numbered as they come. */
static void rename_address(mq_pseudonym_map_t *map, uint8_t *address, size_t size,
                           uint8_t first_byte)
{
    static unsigned number;
    char *original = address_text(address, size);
    const char *pseudonym = mq_known_pseudonym(map, "address", original, 0);

    while (pseudonym == NULL) {
        memset(address, 0, size);
        mq_store_unsigned(address + size - 3, 3, ++number, false);
        *address = first_byte;
        char *text = address_text(address, size);

        pseudonym = g_hash_table_contains(map->taken, text)
                        ? NULL
                        : mq_enter_pseudonym(map, "address", original, text);
        g_free(text);
    }
    for (size_t i = 0; i < size; i++) {
        char *end;

        address[i] = (uint8_t)g_ascii_strtoull(pseudonym, &end, size == 4 ? 10 : 16);
        pseudonym = end + (*end != '\0');
    }
    g_free(original);
}

static void copy_link(const frame_t *frame, const layers_t *layers, mq_pseudonym_map_t *map)
{
    uint32_t spare = layers->macs_size % MAC_SIZE; /* which Linux leaves as it finds it */

    copy_bytes(frame, layers->start, layers->link_end - layers->start);
    memset(frame->copy + layers->macs + layers->macs_size - spare, 0, spare);
    for (uint32_t at = 0; map && at + MAC_SIZE <= layers->macs_size; at += MAC_SIZE) {
        rename_address(map, frame->copy + layers->macs + at, MAC_SIZE, LOCAL_MAC);
    }
}

static uint64_t sum_of(const uint8_t *bytes, size_t size)
{
    uint64_t sum = size % 2 ? (uint64_t)bytes[size - 1] << CHAR_BIT : 0;

    for (size_t i = 0; i + 1 < size; i += 2) {
        sum += load16(bytes + i);
    }
    return sum;
}

/* The field is zero while the sum is taken. */
static void store_checksum(uint8_t *field, uint64_t sum)
{
    while (sum > UINT16_MAX) {
        sum = (sum & UINT16_MAX) + (sum >> 16);
    }
    mq_store_unsigned(field, 2, ~sum, false);
}

static void copy_ip(const frame_t *frame, const layers_t *layers, mq_pseudonym_map_t *map)
{
    bool is_v6 = layers->address_size == IPV6_ADDRESS_SIZE;
    uint8_t *ip = frame->copy + layers->ip;

    copy_bytes(frame, layers->ip, is_v6 ? layers->ip_end - layers->ip : IPV4_HEADER_SIZE);
    for (size_t i = 0; map && i < 2; i++) {
        rename_address(map, frame->copy + layers->addresses + i * layers->address_size,
                       layers->address_size, is_v6 ? PRIVATE_IPV6 : PRIVATE_IPV4);
    }
    if (!is_v6) {
        memset(ip + 10, 0, 2);
        store_checksum(ip + 10, sum_of(ip, IPV4_HEADER_SIZE));
    }
}

static bool is_usual_option(uint8_t kind, uint8_t size)
{
    static const uint8_t sizes[] = {
        [SEGMENT_SIZE] = 4, [WINDOW_SCALE] = 3, [SACK_ALLOWED] = 2, [TIMESTAMPS] = 10};

    return kind == SACK ? size % 8 == 2 : kind < sizeof sizes && sizes[kind] == size;
}

static void copy_tcp_options(const frame_t *frame, uint32_t at, uint32_t end)
{
    while (at < end && frame->data[at] != OPTION_END) {
        uint8_t kind = frame->data[at];
        uint8_t size = kind == OPTION_NOTHING || at + 1 == end ? 1 : frame->data[at + 1];

        size = (uint8_t)CLAMP(size, 1, end - at);
        memset(frame->copy + at, OPTION_NOTHING, size);
        if (is_usual_option(kind, size)) {
            copy_bytes(frame, at, size);
        }
        at += size;
    }
}

/* Bytes that were not captured count as zeros. */
static void copy_transport(const frame_t *frame, const layers_t *layers, uint64_t sum_of_rest)
{
    static const struct {
        uint8_t protocol;
        uint8_t checksum; /* its offset; the header is copied up to there */
        bool covers_addresses;
    } kinds[] = {{PROTOCOL_TCP, 16, true},
                 {PROTOCOL_UDP, 6, true},
                 {PROTOCOL_ICMP, 2, false},
                 {PROTOCOL_ICMPV6, 2, true}};
    uint8_t *header = frame->copy + layers->transport;
    uint64_t pseudo_header =
        sum_of(frame->copy + layers->addresses, 2 * (size_t)layers->address_size) +
        layers->protocol + (layers->end - layers->transport) + sum_of_rest;

    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (kinds[i].protocol == layers->protocol) {
            copy_bytes(frame, layers->transport, kinds[i].checksum);
            store_checksum(header + kinds[i].checksum,
                           sum_of(header, MIN(layers->end, frame->captured) - layers->transport) +
                               (kinds[i].covers_addresses ? pseudo_header : 0));
        }
    }
}

/* An ICMP error quotes the start of the packet that failed, which tells whose connection that was.
 */
static void copy_quote(const frame_t *frame, const layers_t *layers, mq_pseudonym_map_t *map)
{
    layers_t quote;

    if (find_quote(frame, layers, &quote)) {
        copy_ip(frame, &quote, map);
        copy_bytes(frame, quote.ip_end, QUOTED_SIZE);
    }
}

/* An outer checksum covers the inner headers, so those come first. */
void copy_headers(const frame_t *frame, mq_pseudonym_map_t *map, const uint8_t *rest,
                  uint32_t rest_size)
{
    layers_t levels[MOST_LEVELS];

    for (int level = find_levels(frame, levels) - 1; level >= 0; level--) {
        const layers_t *layers = &levels[level];

        copy_link(frame, layers, map);
        if (layers->ip != ABSENT) {
            copy_ip(frame, layers, map);
        }
        if (layers->transport != ABSENT && layers->protocol == PROTOCOL_TCP) {
            copy_tcp_options(frame, layers->transport + TCP_HEADER_SIZE,
                             MIN(layers->payload, frame->captured));
        }
        if (layers->transport != ABSENT) {
            copy_quote(frame, layers, map);
            copy_transport(frame, layers,
                           layers->protocol == PROTOCOL_TCP ? sum_of(rest, rest_size) + rest_size
                                                            : 0);
        }
    }
}
