/* What the plugin and mqredact know of TLS's records.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_TLS_RECORD_H
#define MQ_TLS_RECORD_H

#include <stdbool.h>
#include <stddef.h>

#include "common/integers.h"

/* A client gives its channel as the server name, with this after it. */
#define MQ_CHANNEL_SUFFIX ".chl.mq.ibm.com"

#define MQ_TLS_HEADER_SIZE 5
#define MQ_TLS_MAJOR_VERSION 3
#define MQ_TLS_NEWEST_MINOR_VERSION 4

enum { MQ_TLS_CHANGE_CIPHER = 20, MQ_TLS_ALERT, MQ_TLS_HANDSHAKE, MQ_TLS_APPLICATION_DATA };
enum { MQ_TLS_CLIENT_HELLO = 1, MQ_TLS_SERVER_HELLO };

static inline bool mq_is_tls_record(const uint8_t *bytes, size_t size)
{
    return size >= MQ_TLS_HEADER_SIZE && bytes[0] >= MQ_TLS_CHANGE_CIPHER &&
           bytes[0] <= MQ_TLS_APPLICATION_DATA && bytes[1] == MQ_TLS_MAJOR_VERSION &&
           bytes[2] <= MQ_TLS_NEWEST_MINOR_VERSION;
}

/* Of what follows the header. */
static inline size_t mq_tls_record_size(const uint8_t *header)
{
    return (size_t)mq_load_unsigned(header + 3, 2, false);
}

#endif
