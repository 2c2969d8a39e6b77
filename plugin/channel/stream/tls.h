/* Channels under TLS, before or without decryption.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_TLS_H
#define MQ_TLS_H

#include "tree/span.h"

/* Whether the bytes are a ClientHello whose server name is that of an MQ channel. */
bool mq_names_channel(mq_bytes_t bytes);

/* Leaves the stream to TLS, and adds the channel's name to a ClientHello. */
int mq_dissect_encrypted(tvbuff_t *tvb, packet_info *pinfo, proto_tree *tree, void *data);

#endif
