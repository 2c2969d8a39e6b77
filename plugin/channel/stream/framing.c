/* Claims connections, and cuts them into segments. After a gap, or in a capture that starts in the
 * middle, it looks for the next header.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "channel/stream/framing.h"

#include <epan/conversation.h>
#include <epan/dissectors/packet-tcp.h>
#include <epan/dissectors/packet-tls.h>

#include "channel/stream/dissect.h"
#include "channel/stream/tls.h"
#include "channel/stream/tsh.h"

#define DEFAULT_PORTS "1414"

/* Searching costs all traffic time, and MQ has a header within one segment's length. */
#define SEARCHED_BYTES 32768

static dissector_handle_t stream_handle;
static dissector_handle_t port_handle;
static dissector_handle_t encrypted_handle;
static int pdu_size_field;

static mq_bytes_t captured_from(tvbuff_t *tvb, int offset)
{
    int length = tvb_captured_length_remaining(tvb, offset);

    return length > 0 ? (mq_bytes_t){tvb_get_ptr(tvb, offset, length), length}
                      : (mq_bytes_t){(const uint8_t *)"", 0};
}

/* The length of the next segment, or of the bytes before it; 0 to wait for more. */
static unsigned next_length(packet_info *pinfo, tvbuff_t *tvb, int offset, void *data _U_)
{
    mq_bytes_t bytes = captured_from(tvb, offset);
    int left = tvb_reported_length_remaining(tvb, offset);

    switch (mq_match_tsh(bytes, MQ_TSH_EXPECTED)) {
    case MQ_MATCH_YES:
        return mq_segment_length(bytes);
    case MQ_MATCH_MAYBE:
        return pinfo->can_desegment && bytes.length == left ? 0 : (unsigned)left;
    default: {
        int next = mq_find_tsh(bytes, MQ_MATCH_MAYBE);

        return (unsigned)(next > 0 ? next : left);
    }
    }
}

static int dissect_piece(tvbuff_t *tvb, packet_info *pinfo, proto_tree *tree, void *connection)
{
    if (mq_match_tsh(captured_from(tvb, 0), MQ_TSH_EXPECTED) == MQ_MATCH_YES) {
        mq_dissect_segment(tvb, pinfo, tree, connection);
    } else {
        mq_dissect_stray_bytes(tvb, pinfo, tree, connection);
    }
    return (int)tvb_captured_length(tvb);
}

static bool is_one_segment(tvbuff_t *tvb)
{
    mq_bytes_t bytes = captured_from(tvb, 0);

    return mq_match_tsh(bytes, MQ_TSH_EXPECTED) == MQ_MATCH_YES &&
           mq_segment_length(bytes) == tvb_reported_length(tvb);
}

static int dissect_stream(tvbuff_t *tvb, packet_info *pinfo, proto_tree *tree, void *data _U_)
{
    mq_connection_t *connection = mq_connection_of(pinfo);

    /* For most packets, all that TCP's loop would add is an item for their size. */
    if (!proto_field_is_referenced(tree, pdu_size_field) && is_one_segment(tvb)) {
        mq_dissect_segment(tvb, pinfo, tree, connection);
    } else {
        tcp_dissect_pdus(tvb, pinfo, tree, true, 1, next_length, dissect_piece, connection);
    }
    return (int)tvb_captured_length(tvb);
}

static void claim(packet_info *pinfo, dissector_handle_t handle)
{
    conversation_set_dissector_from_frame_number(find_or_create_conversation(pinfo), pinfo->num,
                                                 handle);
}

/* A few bytes may be the start of a header. If they turn out not to be, others get them whole. */
static bool waits_for_more(tvbuff_t *tvb, packet_info *pinfo, mq_match_t match)
{
    if (match != MQ_MATCH_MAYBE || !pinfo->can_desegment ||
        tvb_captured_length(tvb) < tvb_reported_length(tvb)) {
        return false;
    }
    pinfo->desegment_offset = 0;
    pinfo->desegment_len = DESEGMENT_ONE_MORE_SEGMENT;
    return true;
}

/* It is still ours to explain, or stock would take the stream. Text that starts with TSH is not. */
static bool starts_with_damaged_header(mq_bytes_t bytes, bool on_port)
{
    return mq_has_tsh_eye_catcher(bytes) &&
           (on_port || !g_ascii_isprint(bytes.data[MQ_STRUCID_SIZE]));
}

static bool try_tcp(tvbuff_t *tvb, packet_info *pinfo, proto_tree *tree, bool on_port, bool search)
{
    mq_bytes_t bytes = captured_from(tvb, 0);
    mq_match_t match = mq_match_tsh(bytes, MQ_TSH_UNEXPECTED);

    if (mq_is_tls_record(bytes) && (on_port || mq_names_channel(bytes))) {
        claim(pinfo, encrypted_handle);
        return mq_dissect_encrypted(tvb, pinfo, tree, NULL) > 0;
    }
    if (match == MQ_MATCH_YES || starts_with_damaged_header(bytes, on_port) ||
        (search && mq_find_tsh(bytes, MQ_MATCH_YES) > 0)) {
        claim(pinfo, stream_handle);
        return dissect_stream(tvb, pinfo, tree, NULL) > 0;
    }
    return waits_for_more(tvb, pinfo, match);
}

static int dissect_on_port(tvbuff_t *tvb, packet_info *pinfo, proto_tree *tree, void *data _U_)
{
    return try_tcp(tvb, pinfo, tree, true, true) ? (int)tvb_captured_length(tvb) : 0;
}

static mq_ws_bool guess_tcp(tvbuff_t *tvb, packet_info *pinfo, proto_tree *tree, void *data)
{
    const struct tcpinfo *tcp = data;

    return try_tcp(tvb, pinfo, tree, false, tcp && tcp->seq <= SEARCHED_BYTES);
}

static mq_ws_bool guess_tls(tvbuff_t *tvb, packet_info *pinfo, proto_tree *tree, void *data)
{
    mq_match_t match = mq_match_tsh(captured_from(tvb, 0), MQ_TSH_UNEXPECTED);

    if (match != MQ_MATCH_YES) {
        return waits_for_more(tvb, pinfo, match);
    }
    *mq_tls_application(data) = stream_handle;
    return dissect_stream(tvb, pinfo, tree, NULL) > 0;
}

void mq_register_framing(void)
{
    mq_register_segments();
    stream_handle = register_dissector("ibmmq", dissect_stream, mq_protocol);
    port_handle = create_dissector_handle(dissect_on_port, mq_protocol);
    encrypted_handle = create_dissector_handle(mq_dissect_encrypted, mq_inner_protocol);
}

void mq_attach_framing(void)
{
    pdu_size_field = proto_registrar_get_id_byname("tcp.pdu.size");
    dissector_add_uint_range_with_preference("tcp.port", DEFAULT_PORTS, port_handle);
    ssl_dissector_add(0, stream_handle);
    heur_dissector_add("tcp", guess_tcp, "IBM MQ over TCP", "ibmmq_tcp", mq_protocol,
                       HEURISTIC_ENABLE);
    heur_dissector_add("tls", guess_tls, "IBM MQ over TLS", "ibmmq_tls", mq_protocol,
                       HEURISTIC_ENABLE);
}
