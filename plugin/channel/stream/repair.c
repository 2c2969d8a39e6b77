/* TCP withholds retransmitted packets, and those without data. This finds them in TCP's
 * fields. Asking for fields makes epan build a tree for every packet, so this is not the default.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "channel/stream/repair.h"

#include <epan/dissectors/packet-tcp.h>

#include "channel/stream/framing.h"
#include "channel/stream/ordering.h"
#include "channel/stream/pieces.h"
#include "channel/stream/tls.h"
#include "preferences.h"

enum { SEQUENCE, ACKNOWLEDGEMENT, FLAGS, LENGTH, PAYLOAD, FIELDS };

static int fields[FIELDS];

/* Of the innermost TCP header, if there are tunnels. */
static field_info *field_of(proto_tree *tree, int field)
{
    GPtrArray *found = proto_get_finfo_ptr_array(tree, fields[field]);

    return found && found->len > 0 ? found->pdata[found->len - 1] : NULL;
}

static uint32_t number_of(proto_tree *tree, int field)
{
    return field_of(tree, field) ? mq_field_number(field_of(tree, field)) : 0;
}

static tvbuff_t *payload_of(tvbuff_t *frame, proto_tree *tree)
{
    mq_bytes_t bytes = {(const uint8_t *)"", 0};
    int length = (int)MIN(number_of(tree, LENGTH), INT32_MAX);

    if (length > 0 && field_of(tree, PAYLOAD)) {
        bytes.data = mq_field_bytes(field_of(tree, PAYLOAD), &bytes.length);
    }
    return tvb_new_child_real_data(frame, bytes.data, (unsigned)MIN(bytes.length, length), length);
}

/* TLS gets a stream on its own ports, or by its own guess, without asking us. */
static void look_for_channel_name(tvbuff_t *payload, packet_info *pinfo)
{
    if (mq_names_channel(mq_captured_bytes(payload))) {
        mq_claim_encrypted(pinfo);
    }
}

static void take_withheld(tvbuff_t *frame, packet_info *pinfo, proto_tree *tree)
{
    uint32_t flags = number_of(tree, FLAGS);
    mq_connection_t *connection = mq_known_connection(pinfo);
    const mq_stream_t *stream = connection ? connection->stream : NULL;

    if (stream == NULL) {
        look_for_channel_name(payload_of(frame, tree), pinfo);
        connection = mq_known_connection(pinfo);
        stream = connection ? connection->stream : NULL;
    }
    if (stream == NULL || stream->is_abandoned || stream->last_offset == mq_file_offset(pinfo) ||
        flags & (TH_SYN | TH_RST) ||
        (stream->is_tunnelled && stream->last_offset == 0 && !stream->is_encrypted)) {
        return;
    }
    mq_packet_t packet = mq_next_packet(payload_of(frame, tree), pinfo, tree, true);

    packet.connection = connection;
    packet.side = mq_side_of(connection, pinfo);
    mq_order(&packet, (mq_tcp_numbers_t){number_of(tree, SEQUENCE),
                                         number_of(tree, ACKNOWLEDGEMENT), flags & TH_ACK});
}

void mq_repair(tvbuff_t *tvb, packet_info *pinfo, proto_tree *tree)
{
    if (PINFO_FD_VISITED(pinfo)) {
        mq_packet_t packet = mq_next_packet(tvb, pinfo, tree, true);

        mq_show_pieces(&packet);
    } else if (tree && field_of(tree, LENGTH) && !proto_is_frame_protocol(pinfo->layers, "icmp") &&
               !proto_is_frame_protocol(pinfo->layers, "icmpv6")) {
        take_withheld(tvb, pinfo, tree);
    }
}

GArray *mq_fields_for_repair(void)
{
    static const char *const names[FIELDS] = {"tcp.seq", "tcp.ack", "tcp.flags", "tcp.len",
                                              "tcp.payload"};

    for (int field = 0; field < FIELDS; field++) {
        fields[field] = proto_registrar_get_id_byname(names[field]);
    }
    return mq_preferences.repair_tcp
               ? g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(int)), fields, FIELDS)
               : NULL;
}
