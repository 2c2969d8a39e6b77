/* Run-length, zlib and LZ4 decoding. epan's tvb_uncompress has no bound, so zlib is called
 * directly.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "codecs/expand.h"

#include <lz4.h>
#include <lz4frame.h>
#include <string.h>

#define ZLIB_CONST
#include <zlib.h>

#define FIRST_ROOM 4096
#define MOST_PADDING 3
#define LZ4_FRAME_MAGIC "\x04\x22\x4D\x18"
#define LZ4_BEST_RATIO 255

static bool make_room(mq_buffer_t *buffer, int more)
{
    if (more > buffer->most - buffer->length) {
        buffer->overflowed = true;
        return false;
    }
    if (buffer->data == NULL || more > buffer->room - buffer->length) {
        buffer->room =
            CLAMP(buffer->room * 2, MAX(buffer->length + more, FIRST_ROOM), buffer->most);
        buffer->data = wmem_realloc(buffer->pool, buffer->data, (size_t)buffer->room);
    }
    return true;
}

bool mq_append(mq_buffer_t *buffer, mq_bytes_t bytes)
{
    if (!make_room(buffer, bytes.length)) {
        return false;
    }
    memcpy(buffer->data + buffer->length, bytes.data, (size_t)bytes.length);
    buffer->length += bytes.length;
    return true;
}

/* AB AB is one AB, and AB v n is n times v. An escape at the very end can only be padding. */
bool mq_expand_runs(mq_buffer_t *buffer, mq_bytes_t bytes)
{
    for (int i = 0; i < bytes.length; i++) {
        uint8_t value = bytes.data[i];
        int count = 1;

        if (value == MQ_RUN_ESCAPE && i + 1 < bytes.length && bytes.data[i + 1] == MQ_RUN_ESCAPE) {
            i++;
        } else if (value == MQ_RUN_ESCAPE && i + 2 < bytes.length) {
            value = bytes.data[++i];
            count = bytes.data[++i];
        }
        if (!make_room(buffer, count)) {
            return false;
        }
        memset(buffer->data + buffer->length, value, (size_t)count);
        buffer->length += count;
    }
    return true;
}

bool mq_inflate(mq_buffer_t *buffer, mq_bytes_t bytes)
{
    z_stream stream = {.next_in = bytes.data, .avail_in = (uInt)bytes.length};
    int status = inflateInit2(&stream, MAX_WBITS + 32); /* zlib or gzip */

    while (status == Z_OK && make_room(buffer, 1)) {
        stream.next_out = buffer->data + buffer->length;
        stream.avail_out = (uInt)(buffer->room - buffer->length);
        status = inflate(&stream, Z_NO_FLUSH);
        buffer->length = buffer->room - (int)stream.avail_out;
    }
    inflateEnd(&stream);
    return status == Z_STREAM_END;
}

static bool expand_lz4_frame(mq_buffer_t *buffer, mq_bytes_t bytes, size_t room)
{
    LZ4F_dctx *context;
    size_t taken = (size_t)bytes.length;

    if (LZ4F_isError(LZ4F_createDecompressionContext(&context, LZ4F_VERSION))) {
        return false;
    }
    size_t wanted =
        LZ4F_decompress(context, buffer->data + buffer->length, &room, bytes.data, &taken, NULL);

    LZ4F_freeDecompressionContext(context);
    buffer->length += wanted == 0 ? (int)room : 0;
    return wanted == 0;
}

/* Which of LZ4's two formats MQ uses is not known. A block does not say where it ends, so it is
 * tried with each amount of padding. */
bool mq_expand_lz4(mq_buffer_t *buffer, mq_bytes_t bytes)
{
    int room = (int)MIN((int64_t)bytes.length * LZ4_BEST_RATIO, buffer->most - buffer->length);

    make_room(buffer, room);
    if (bytes.length > MQ_WORD && memcmp(bytes.data, LZ4_FRAME_MAGIC, MQ_WORD) == 0) {
        return expand_lz4_frame(buffer, bytes, (size_t)room);
    }
    for (int padding = 0; padding <= MIN(MOST_PADDING, bytes.length - 1); padding++) {
        int length =
            LZ4_decompress_safe((const char *)bytes.data, (char *)buffer->data + buffer->length,
                                bytes.length - padding, room);

        if (length > 0) {
            buffer->length += length;
            return true;
        }
    }
    return false;
}
