/* The input is a TCP connection: payloads, each after SEPARATOR and a byte for its direction.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include <string.h>

#include "compat.h"
#include "harness.h"

#define SEPARATOR "\xFF<>"
#define LARGEST_PAYLOAD 65000

typedef struct {
    uint8_t ip_start[2];
    uint16_t length;
    uint8_t ip_middle[8];
    uint32_t addresses[2];
    uint16_t ports[2];
    uint32_t sequence[2];
    uint8_t tcp_end[8];
} headers_t;

static GByteArray *new_packet(uint32_t client, uint32_t *next, int side, const uint8_t *data,
                              size_t size)
{
    headers_t headers = {.ip_start = {0x45},
                         .ip_middle = {0, 0, 0x40, 0, 64, 6},
                         .tcp_end = {0x50, 0x18, 0xFF, 0xFF}};
    GByteArray *packet = g_byte_array_sized_new((guint)(sizeof headers + size));

    headers.length = g_htons((uint16_t)(sizeof headers + size));
    headers.addresses[side] = g_htonl(client);
    headers.addresses[!side] = g_htonl(1);
    headers.ports[side] = g_htons(51000);
    headers.ports[!side] = g_htons(1414);
    headers.sequence[0] = g_htonl(next[side]);
    headers.sequence[1] = g_htonl(next[!side]);
    next[side] += (uint32_t)size;
    g_byte_array_append(packet, (const uint8_t *)&headers, sizeof headers);
    return g_byte_array_append(packet, data, (guint)size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static uint32_t client = 1;
    GPtrArray *packets = g_ptr_array_new();
    const uint8_t *limit = data + size;
    uint32_t next[2] = {1, 1};

    client++;
    while (data < limit) {
        int side = *data++ & 1;
        const uint8_t *end = ws_memmem(data, (size_t)(limit - data), SEPARATOR, strlen(SEPARATOR));
        size_t length = (size_t)((end ? end : limit) - data);

        g_ptr_array_add(packets,
                        new_packet(client, next, side, data, MIN(length, LARGEST_PAYLOAD)));
        data = end ? end + strlen(SEPARATOR) : limit;
    }
    fuzz_packets(packets, WTAP_ENCAP_RAW_IP);
    return 0;
}
