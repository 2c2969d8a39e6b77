/* Of TLS, the records' headers, alerts and the parameters in the hellos are safe. Certificates and
 * ciphertext are not: a cipher may be NULL, and a key may turn up.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_TLS_H
#define MQ_TLS_H

#include "streams.h"

/* Adds what is safe in a packet's captured payload, if that is TLS. */
bool follow_tls(stream_t *stream, int64_t position, const uint8_t *payload, size_t size,
                bool renames);

#endif
