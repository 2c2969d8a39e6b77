/* zlib and LZ4 frames say where they end, so zeros may follow. Run-length data is stretched
 * instead.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "codecs/compress.h"

#include <lz4frame.h>
#include <string.h>
#include <zlib.h>

#include "codecs/expand.h"
#include "fields/constants.h"

#define RUN_SIZE 3

/* So many runs leave their last byte to a literal, which takes one byte more. */
static GByteArray *encode_runs(mq_bytes_t bytes, int shortened)
{
    GByteArray *out = g_byte_array_new();

    for (int at = 0; at < bytes.length;) {
        uint8_t value = bytes.data[at];
        int count = 1;

        while (count < UINT8_MAX && at + count < bytes.length && bytes.data[at + count] == value) {
            count++;
        }
        if (value == MQ_RUN_ESCAPE || count < RUN_SIZE) {
            g_byte_array_append(out, (uint8_t[]){value, value}, 1 + (value == MQ_RUN_ESCAPE));
            at++;
            continue;
        }
        int literals = MIN(shortened, count - 1);

        g_byte_array_append(out, (uint8_t[]){MQ_RUN_ESCAPE, value, (uint8_t)(count - literals)},
                            RUN_SIZE);
        g_byte_array_append(out, bytes.data + at, (unsigned)literals);
        shortened -= literals;
        at += count;
    }
    return out;
}

/* Runs of no bytes take up the rest. */
static bool compress_runs(uint8_t *room, int size, mq_bytes_t bytes)
{
    GByteArray *out = encode_runs(bytes, 0);
    int slack = size - (int)out->len;

    if (slack > 0 && slack % RUN_SIZE != 0) {
        g_byte_array_unref(out);
        out = encode_runs(bytes, slack % RUN_SIZE);
        slack = size - (int)out->len;
    }
    bool fits = slack >= 0 && slack % RUN_SIZE == 0;

    for (int at = 0; fits && at < slack; at += RUN_SIZE) {
        room[at] = MQ_RUN_ESCAPE;
    }
    if (fits && out->len > 0) {
        memcpy(room + slack, out->data, out->len);
    }
    g_byte_array_unref(out);
    return fits;
}

static bool compress_lz4(uint8_t *room, int size, mq_bytes_t bytes)
{
    size_t most = LZ4F_compressFrameBound((size_t)bytes.length, NULL);
    uint8_t *frame = g_malloc(most);
    size_t length = LZ4F_compressFrame(frame, most, bytes.data, (size_t)bytes.length, NULL);
    bool fits = !LZ4F_isError(length) && length <= (size_t)size;

    memcpy(room, frame, fits ? length : 0);
    g_free(frame);
    return fits;
}

bool mq_compress_into(uint8_t *room, int size, mq_bytes_t bytes, int technique)
{
    uLongf length = (uLongf)size;

    memset(room, 0, (size_t)size);
    if (technique == MQTECH_RLE) {
        return compress_runs(room, size, bytes);
    }
    if (technique == MQTECH_LZ4FAST || technique == MQTECH_LZ4HIGH) {
        return compress_lz4(room, size, bytes);
    }
    if (compress2(room, &length, bytes.data, (uLong)bytes.length, Z_BEST_COMPRESSION) == Z_OK) {
        return true;
    }
    memset(room, 0, (size_t)size);
    return false;
}
