/* Recovers the channel name from the server name indication: DEV.APP is sent as
 * dev2e-app.chl.mq.ibm.com.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "channel/stream/tls.h"

#include <string.h>

#include "analysis/publish.h"
#include "channel/stream/tsh.h"
#include "common/hex.h"
#include "common/tls_record.h"
#include "tree/expert.h"
#include "tree/item.h"
#include "tree/label.h"

#define LONGEST_LABEL 63
#define LENGTH_SIZE 2

static bool is_hello(mq_bytes_t bytes)
{
    return bytes.length > MQ_TLS_HEADER_SIZE && bytes.data[0] == MQ_TLS_HANDSHAKE &&
           bytes.data[MQ_TLS_HEADER_SIZE] == MQ_TLS_CLIENT_HELLO;
}

/* The part of the server name before the suffix, found by the length that precedes it. */
static mq_bytes_t find_label(mq_bytes_t bytes)
{
    const uint8_t *suffix = is_hello(bytes)
                                ? ws_memmem(bytes.data, (size_t)bytes.length, MQ_CHANNEL_SUFFIX,
                                            strlen(MQ_CHANNEL_SUFFIX))
                                : NULL;

    for (int length = 1; suffix && length <= MIN(LONGEST_LABEL, suffix - bytes.data - LENGTH_SIZE);
         length++) {
        const uint8_t *label = suffix - length;

        if (label[-2] == 0 && label[-1] == length + strlen(MQ_CHANNEL_SUFFIX)) {
            return (mq_bytes_t){label, length};
        }
    }
    return (mq_bytes_t){NULL, 0};
}

bool mq_names_channel(mq_bytes_t bytes)
{
    return find_label(bytes).length > 0;
}

bool mq_is_unfinished_hello(mq_bytes_t bytes)
{
    return is_hello(bytes) &&
           mq_tls_record_size(bytes.data) > (size_t)bytes.length - MQ_TLS_HEADER_SIZE;
}

mq_opening_t mq_opening_of(mq_bytes_t bytes)
{
    if (bytes.length < MQ_TLS_HEADER_SIZE) {
        return MQ_OPENING_UNSEEN;
    }
    return mq_has_tsh_eye_catcher(bytes)                        ? MQ_OPENS_WITH_MQ
           : mq_is_tls_record(bytes.data, (size_t)bytes.length) ? MQ_OPENS_WITH_TLS
                                                                : MQ_OPENS_OTHERWISE;
}

const char *mq_channel_name(wmem_allocator_t *pool, mq_bytes_t label)
{
    const char *text = (const char *)label.data;
    wmem_strbuf_t *name = wmem_strbuf_new(pool, "");

    for (int i = 0; i < label.length; i++) {
        int character = (uint8_t)g_ascii_toupper(text[i]);

        if (i + 2 < label.length && text[i + 2] == '-' && g_ascii_isxdigit(text[i]) &&
            g_ascii_isxdigit(text[i + 1])) {
            character = mq_hex_byte(text[i], text[i + 1]);
            i += 2;
        }
        wmem_strbuf_append_c(name, (char)(g_ascii_isprint(character) ? character : '?'));
    }
    return wmem_strbuf_finalize(name);
}

static void add_channel(tvbuff_t *tvb, packet_info *pinfo, proto_tree *tree)
{
    mq_bytes_t bytes = mq_captured_bytes(tvb);
    mq_bytes_t label = find_label(bytes);

    if (label.length == 0) {
        return;
    }
    const char *name = mq_channel_name(pinfo->pool, label);
    tvbuff_t *label_tvb = tvb_new_subset_length(tvb, (int)(label.data - bytes.data), label.length);
    bool writable = col_get_writable(pinfo->cinfo, COL_PROTOCOL);

    /* The packet stays one of TLS. */
    col_set_writable(pinfo->cinfo, COL_PROTOCOL, false);
    mq_span_t span = mq_begin(mq_pdu_new(pinfo, tree), label_tvb);

    col_set_writable(pinfo->cinfo, COL_PROTOCOL, writable);
    proto_item_set_generated(mq_add_string(span, MQ_channel, name));
    proto_item_append_text(span.tree, ", channel %s under TLS", name);
    col_append_fstr(pinfo->cinfo, COL_INFO, ", MQ channel %s", name);
}

static bool has_application_data(mq_bytes_t bytes, int length)
{
    for (int offset = 0; offset + MQ_TLS_HEADER_SIZE <= MIN(length, bytes.length);
         offset += MQ_TLS_HEADER_SIZE + (int)mq_tls_record_size(bytes.data + offset)) {
        if (bytes.data[offset] == MQ_TLS_APPLICATION_DATA) {
            return true;
        }
    }
    return false;
}

/* The packet is not MQ as far as anyone can see, so the field stands beside TLS. */
static void mark_encrypted(tvbuff_t *tvb, packet_info *pinfo, proto_tree *tree)
{
    mq_span_t span = mq_span_over((mq_span_t){.pdu = mq_pdu_new(pinfo, tree), .tree = tree}, tvb);

    mq_mark_incomplete(span.pdu, MQ_ENCRYPTED);
    mq_add_incomplete(span);
    mq_publish_damage(span.pdu, MQ_NONE);
    col_append_str(pinfo->cinfo, COL_INFO, ", MQ, incomplete [encrypted]");
}

int mq_dissect_encrypted(tvbuff_t *tvb, packet_info *pinfo, proto_tree *tree, void *data)
{
    unsigned tabs = mq_count_tabs(pinfo);

    /* TLS stands in our place, so it may ask TCP for more as we could. */
    pinfo->can_desegment = pinfo->saved_can_desegment;
    int taken = call_dissector_only(find_dissector("tls"), tvb, pinfo, tree, data);
    int whole = pinfo->desegment_len ? pinfo->desegment_offset : (int)tvb_captured_length(tvb);

    if (pinfo->desegment_len == 0) {
        add_channel(tvb, pinfo, tree);
    }
    if (mq_count_tabs(pinfo) == tabs && has_application_data(mq_captured_bytes(tvb), whole)) {
        mark_encrypted(tvb, pinfo, tree);
    }
    return taken;
}
