/* Follows the records of a stream by their lengths.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "tls.h"

#include <string.h>

#include "common/tls_record.h"

#define LONGEST_RECORD 18432
#define ALERT_SIZE 2
#define MESSAGE_HEADER_SIZE 4
#define RANDOM_SIZE 32
#define NAME_OFFSET 5 /* in the extension, after two lengths and a type */

enum { SERVER_NAME = 0 };

/* A record as far as this packet has it, and its copy. */
typedef struct {
    const uint8_t *data;
    uint8_t *copy;
    size_t size;
    size_t at;
} record_t;

static void pass(record_t *record, size_t size, bool is_safe)
{
    size = MIN(size, record->size - record->at);
    if (is_safe) {
        memcpy(record->copy + record->at, record->data + record->at, size);
    }
    record->at += size;
}

static size_t keep_number(record_t *record, size_t size)
{
    size_t number = 0;

    for (size_t i = 0; i < size && record->at + i < record->size; i++) {
        number = number << CHAR_BIT | record->data[record->at + i];
    }
    pass(record, size, true);
    return number;
}

/* Groups, point formats, signature algorithms, versions, key exchange modes, and key shares. */
static bool is_safe_extension(size_t type)
{
    return type == 10 || type == 11 || type == 13 || type == 43 || type == 45 || type == 50 ||
           type == 51;
}

static void copy_server_name(record_t *record, size_t size, bool renames)
{
    size_t suffix = strlen(MQ_CHANNEL_SUFFIX);

    if (size < NAME_OFFSET || size > record->size - record->at) {
        pass(record, size, false);
        return;
    }
    bool is_channel =
        size > NAME_OFFSET + suffix &&
        memcmp(record->data + record->at + size - suffix, MQ_CHANNEL_SUFFIX, suffix) == 0;
    size_t name = size - NAME_OFFSET - (is_channel ? suffix : 0);

    pass(record, NAME_OFFSET, true);
    memset(record->copy + record->at, 'x', name);
    pass(record, name, is_channel && !renames);
    pass(record, is_channel ? suffix : 0, true);
}

static void copy_hello(record_t *record, bool is_of_client, bool renames)
{
    pass(record, MESSAGE_HEADER_SIZE + 2, true);
    pass(record, RANDOM_SIZE, false);
    pass(record, keep_number(record, 1), false);                   /* the session id */
    pass(record, is_of_client ? keep_number(record, 2) : 2, true); /* the cipher suites */
    pass(record, is_of_client ? keep_number(record, 1) : 1, true); /* the compression */
    size_t end = keep_number(record, 2);

    for (end = MIN(end + record->at, record->size); record->at < end;) {
        size_t type = keep_number(record, 2);
        size_t size = keep_number(record, 2);

        if (type == SERVER_NAME) {
            copy_server_name(record, size, renames);
        } else {
            pass(record, size, is_safe_extension(type));
        }
    }
}

static bool is_header(const uint8_t *bytes, size_t size)
{
    return mq_is_tls_record(bytes, size) && mq_tls_record_size(bytes) <= LONGEST_RECORD;
}

/* An encrypted handshake message may start like a hello, but hardly with a length and a version. */
static void copy_record(record_t *record, bool renames)
{
    const uint8_t *body = record->data + MQ_TLS_HEADER_SIZE;
    size_t size = mq_tls_record_size(record->data);

    pass(record, MQ_TLS_HEADER_SIZE, true);
    if (*record->data < MQ_TLS_HANDSHAKE && size <= ALERT_SIZE) {
        pass(record, size, true);
    } else if (*record->data == MQ_TLS_HANDSHAKE &&
               record->size > MQ_TLS_HEADER_SIZE + MESSAGE_HEADER_SIZE &&
               (*body == MQ_TLS_CLIENT_HELLO || *body == MQ_TLS_SERVER_HELLO) && body[1] == 0 &&
               load16(body + 2) < size && body[MESSAGE_HEADER_SIZE] == MQ_TLS_MAJOR_VERSION) {
        copy_hello(record, *body == MQ_TLS_CLIENT_HELLO, renames);
    }
    /* Zeros would be read as many empty messages, so the rest becomes one message of type 0. */
    if (*record->data == MQ_TLS_HANDSHAKE && record->at + MESSAGE_HEADER_SIZE <= record->size) {
        mq_store_unsigned(record->copy + record->at, MESSAGE_HEADER_SIZE,
                          MQ_TLS_HEADER_SIZE + size - record->at - MESSAGE_HEADER_SIZE, false);
        record->at += MESSAGE_HEADER_SIZE;
    }
}

bool follow_tls(stream_t *stream, int64_t position, const uint8_t *payload, size_t size,
                bool renames)
{
    int64_t at = MAX(stream->next_record - position, 0);
    bool stored = true;

    while (at < (int64_t)size && is_header(payload + at, size - (size_t)at)) {
        size_t length = MQ_TLS_HEADER_SIZE + mq_tls_record_size(payload + at);
        record_t record = {payload + at, g_malloc0(length), MIN(length, size - (size_t)at), 0};

        copy_record(&record, renames);
        stored &= add_safe_bytes(stream, position + at, record.copy, record.at, false);
        g_free(record.copy);
        at += (int64_t)length;
        stream->next_record = position + at;
    }
    return stored;
}
