/* Stock works on copies of the packet's information, so that it changes no column, layer, tab or
 * expert item. All that is left of it is its hidden items.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "channel/stream/stock.h"

#include <string.h>

#include <epan/exceptions.h>

#include "internals.h"
#include "tree/preferences.h"

/* Stock makes several items for each PCF parameter, which takes 16 bytes or more. */
#define ITEMS_PER_SEGMENT 150
#define ITEMS_PER_PARAMETER 8

/* Of stock's ways in, this one takes a single segment and leaves the conversation alone. */
#define ENTRY_POINT "mq_http"

static const heur_dtbl_entry_t *stock;

/* Stock leaves bodies to the data dissector. */
static const char *const protocol_names[] = {"mq", "mqpcf", "data"};
static const header_field_info *protocols[G_N_ELEMENTS(protocol_names)];

void mq_find_stock(void)
{
    stock = find_heur_dissector_by_unique_short_name(ENTRY_POINT);
    for (size_t i = 0; i < G_N_ELEMENTS(protocols); i++) {
        protocols[i] = proto_registrar_get_byname(protocol_names[i]);
    }
}

static bool is_wanted(const mq_pdu_t *pdu)
{
    for (size_t i = 0; pdu->top && i < G_N_ELEMENTS(protocols); i++) {
        if (pdu->visible || (protocols[i] && mq_is_referenced(protocols[i]))) {
            return true;
        }
    }
    return false;
}

/* The segment with its secrets overwritten; NULL if one of them lies elsewhere. */
static tvbuff_t *masked(mq_span_t segment)
{
    const wmem_array_t *secrets = segment.pdu->secrets;
    mq_bytes_t bytes = mq_bytes(segment);

    if (secrets == NULL || mq_preferences.show_secrets) {
        return segment.source->tvb;
    }
    uint8_t *copy = wmem_memdup(segment.pdu->pool, bytes.data, (size_t)bytes.length);

    for (unsigned i = 0; i < wmem_array_get_count((wmem_array_t *)secrets); i++) {
        const mq_secret_t *secret = wmem_array_index((wmem_array_t *)secrets, i);
        uintptr_t offset = (uintptr_t)secret->bytes - (uintptr_t)bytes.data;

        if (offset > (uintptr_t)bytes.length || secret->length > bytes.length - (int)offset) {
            return NULL;
        }
        memset(copy + offset, '*', (size_t)secret->length);
    }
    return tvb_new_child_real_data(segment.source->tvb, copy, (unsigned)bytes.length,
                                   mq_left(segment));
}

static bool has_room(const mq_pdu_t *pdu)
{
    int counted = pdu->counts[MQ_LIMIT_PARAMETERS] + pdu->counts[MQ_LIMIT_VALUES] +
                  pdu->counts[MQ_LIMIT_RECORDS] + pdu->counts[MQ_LIMIT_FOLDERS];
    int items = ITEMS_PER_SEGMENT + counted * ITEMS_PER_PARAMETER;

    if (pdu->limited || items > pdu->frame->items_left) {
        return false;
    }
    pdu->frame->items_left -= items;
    return true;
}

static void call_and_catch(tvbuff_t *tvb, packet_info *sandbox, proto_tree *tree)
{
    TRY
    {
        mq_call_heuristic(stock, tvb, sandbox, tree);
    }
    CATCH_ALL
    {
        /* What stock cannot read has been reported by us, or is stock's own mistake. */
    }
    ENDTRY;
}

static void call_in_sandbox(tvbuff_t *tvb, packet_info *pinfo, proto_tree *tree, bool is_part)
{
    packet_info *blank = mq_copy_packet(pinfo);
    packet_info *sandbox = is_part ? mq_copy_packet(pinfo) : blank;

    mq_detach_packet(blank);
    if (tree) {
        mq_set_packet_of(tree, blank);
    }
    call_and_catch(tvb, sandbox, tree);
    if (tree) {
        mq_set_packet_of(tree, pinfo);
    }
    mq_release_packet(sandbox);
}

/* Stock joins one run in each direction of a socket. Parts of any other would be spliced into it,
 * and a run without its start makes it fail an assertion. */
static bool would_confuse(const mq_segment_t *segment)
{
    bool from_server = segment->is_reply || segment->type == MQTST_ASYNC_MESSAGE;
    uint32_t *fed = &segment->connection->stock_runs[from_server];

    bool starts = segment->flags & MQTCF_FIRST && segment->run_after != 0;
    bool fits = *fed == 0 ? starts : *fed == segment->run_before;

    /* What is too much for us is too much for stock. Its run then stays open for good. */
    if (fits && segment->at.pdu->limited) {
        *fed = UINT32_MAX;
        return true;
    }
    *fed = fits ? segment->run_after : *fed;
    return !fits;
}

static void hide_after(const proto_node *ours)
{
    for (proto_node *item = mq_next_sibling(ours); item; item = mq_next_sibling(item)) {
        proto_item_set_hidden(item);
    }
}

void mq_add_stock_fields(const mq_segment_t *segment, mq_span_t bytes)
{
    const mq_pdu_t *pdu = bytes.pdu;
    bool is_part = (segment->type == MQTST_ASYNC_MESSAGE || segment->traits & MQ_IS_CALL) &&
                   (segment->flags & (MQTCF_FIRST | MQTCF_LAST)) != (MQTCF_FIRST | MQTCF_LAST);

    if (!mq_preferences.stock_fields || stock == NULL || !(is_part || is_wanted(pdu)) ||
        !proto_is_protocol_enabled(stock->protocol)) {
        return;
    }
    if (is_part && segment->connection) {
        mq_notes_to_fill(segment->record)->confuses_stock = would_confuse(segment);
    }
    if (mq_notes(segment)->confuses_stock) {
        return;
    }
    tvbuff_t *tvb = masked(bytes);
    proto_tree *tree = tvb && is_wanted(pdu) && has_room(pdu) ? pdu->top : NULL;
    const proto_node *ours = tree ? mq_last_child(tree) : NULL;

    /* Stock's reassembly needs every part on the first pass, whoever asks later. */
    if (tree || (is_part && segment->connection)) {
        call_in_sandbox(tvb ? tvb : bytes.source->tvb, pdu->pinfo, tree, is_part);
    }
    if (ours) {
        hide_after(ours);
    }
}
