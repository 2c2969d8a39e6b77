/* Stock works on copies of the packet's information, so that it changes no column, layer, tab or
 * expert item. All that is left of it is its hidden items.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "channel/stock.h"

#include <string.h>

#include <epan/exceptions.h>

#include "layout/preferences.h"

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
        if (pdu->visible || (protocols[i] && protocols[i]->ref_type != HF_REF_TYPE_NONE)) {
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
        return segment.tvb;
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
    return tvb_new_child_real_data(segment.tvb, copy, (unsigned)bytes.length, mq_left(segment));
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
        stock->dissector(tvb, sandbox, tree, NULL);
    }
    CATCH_ALL
    {
        /* What stock cannot read has been reported by us, or is stock's own mistake. */
    }
    ENDTRY;
}

static void call_in_sandbox(tvbuff_t *tvb, packet_info *pinfo, proto_tree *tree, bool keeps_state)
{
    packet_info sandbox = *pinfo;
    frame_data frame = *pinfo->fd;

    sandbox.cinfo = NULL;
    sandbox.data_src = NULL;
    sandbox.layers = wmem_list_new(pinfo->pool);
    sandbox.proto_layers = NULL;
    if (!keeps_state) {
        /* Stock may not have seen this frame on the first pass. */
        frame.visited = false;
        sandbox.fd = &frame;
    }

    /* epan drops the expert items of frame 0. */
    packet_info silent = sandbox;

    silent.num = 0;
    if (tree) {
        PTREE_DATA(tree)->pinfo = &silent;
    }
    call_and_catch(tvb, &sandbox, tree);
    if (tree) {
        PTREE_DATA(tree)->pinfo = pinfo;
    }
    g_slist_free(sandbox.data_src);
}

void mq_add_stock_fields(mq_span_t segment, bool is_one_of_several)
{
    const mq_pdu_t *pdu = segment.pdu;

    /* Stock's own reassembly needs every part on the first pass, whoever asks later. */
    bool must_feed = is_one_of_several && !PINFO_FD_VISITED(pdu->pinfo);

    if (!mq_preferences.stock_fields || stock == NULL || !(must_feed || is_wanted(pdu)) ||
        !proto_is_protocol_enabled(stock->protocol)) {
        return;
    }
    tvbuff_t *tvb = masked(segment);
    proto_tree *tree = tvb && is_wanted(pdu) && has_room(pdu) ? pdu->top : NULL;
    proto_node *ours = tree ? tree->last_child : NULL;

    if (tree || must_feed) {
        call_in_sandbox(tvb ? tvb : segment.tvb, pdu->pinfo, tree, is_one_of_several);
    }
    for (proto_node *item = ours ? ours->next : NULL; item; item = item->next) {
        proto_item_set_hidden(item);
    }
}
