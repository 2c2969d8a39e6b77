/* Every use of what epan declares but does not mean for dissectors: the insides of its trees,
 * fields, packets and TCP streams. Each has a test that fails if a release changes its meaning.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_INTERNALS_H
#define MQ_INTERNALS_H

#include "compat.h"

#include <epan/conversation.h>
#include <epan/dissectors/packet-tcp.h>
#include <epan/epan_dissect.h>
#include <epan/prefs-int.h>
#include <epan/prefs.h>
#include <epan/stats_tree_priv.h>
#include <wiretap/wtap.h>

/* Trees and fields. */

/* Whether the whole tree is wanted, with its labels. */
static inline bool mq_tree_is_visible(proto_tree *tree)
{
    return tree && PTREE_DATA(tree)->visible;
}

/* Whether a filter, a column or a tap asks for the field. proto_field_is_referenced() says yes to
 * more, and costs a call for each field. */
static inline bool mq_is_referenced(const header_field_info *info)
{
    return info->ref_type != HF_REF_TYPE_NONE;
}

static inline bool mq_is_any_referenced(const hf_register_info *entries, int count)
{
    unsigned all = HF_REF_TYPE_NONE;

    for (int i = 0; i < count; i++) {
        all |= entries[i].hfinfo.ref_type;
    }
    return all != HF_REF_TYPE_NONE;
}

static inline proto_item *mq_first_child(const proto_tree *tree)
{
    return tree->first_child;
}

static inline proto_item *mq_last_child(const proto_tree *tree)
{
    return tree->last_child;
}

static inline proto_item *mq_next_sibling(const proto_item *item)
{
    return item->next;
}

static inline bool mq_item_is(const proto_item *item, const header_field_info *info)
{
    return PNODE_FINFO(item) && PNODE_FINFO(item)->hfinfo == info;
}

static inline uint32_t mq_field_number(field_info *field)
{
#if MQ_WIRESHARK_AT_LEAST(4, 4)
    return fvalue_get_uinteger(field->value);
#else
    return fvalue_get_uinteger(&field->value);
#endif
}

static inline const header_field_info *mq_info_of(const field_info *field)
{
    return field->hfinfo;
}

static inline proto_tree *mq_tree_of(const epan_dissect_t *lender)
{
    return lender->tree;
}

/* The captured bytes that a field covers. */
static inline const uint8_t *mq_field_bytes(const field_info *field, int *length)
{
    *length = MIN(field->length, tvb_captured_length_remaining(field->ds_tvb, field->start));
    return *length > 0 ? tvb_get_ptr(field->ds_tvb, field->start, *length) : (const uint8_t *)"";
}

/* Changes the items that a filter finds for a field, and returns those that it had. They must be
 * put back before the tree is reset. */
static inline GPtrArray mq_swap_items(GPtrArray *listed, GPtrArray others)
{
    GPtrArray before = *listed;

    *listed = others;
    return before;
}

/* A tree for a pass that has none, in which epan builds no item. It lasts until the next call. */
static inline proto_tree *mq_borrow_tree(epan_dissect_t **lender)
{
    static wtap_rec no_record;

    if (*lender) {
        (*lender)->pi.rec = &no_record;
        epan_dissect_reset(*lender);
    } else {
        *lender = epan_dissect_new(NULL, true, false);
    }
    return (*lender)->tree;
}

/* Packets. */

static inline uint64_t mq_file_offset(const packet_info *pinfo)
{
    return (uint64_t)pinfo->fd->file_off;
}

/* Makes an export of this frame take the other along. */
static inline void mq_depend_on_frame(packet_info *pinfo, uint32_t number)
{
    if (pinfo->num != 0) {
#if MQ_WIRESHARK_AT_LEAST(4, 4)
        mark_frame_as_depended_upon(pinfo->fd, number);
#else
        mark_frame_as_depended_upon(pinfo, number);
#endif
    }
}

/* Expert items and columns go to the packet that the tree names. */
static inline void mq_set_packet_of(proto_tree *tree, packet_info *pinfo)
{
    PTREE_DATA(tree)->pinfo = pinfo;
}

/* Frame 0 stands for a packet that nobody sees: epan drops its expert items. */
static inline bool mq_is_unseen_packet(const packet_info *pinfo)
{
    return pinfo->num == 0;
}

/* Such a packet, of no connection, through which a dissector changes no column, layer, tab or tap.
 * It takes all else from a model, if there is one. */
static inline packet_info *mq_new_unseen_packet(wmem_allocator_t *pool, const packet_info *model)
{
    packet_info *unseen =
        model ? wmem_memdup(pool, model, sizeof *model) : wmem_new0(pool, packet_info);

    unseen->pool = pool;
    unseen->fd = wmem_new0(pool, frame_data);
    unseen->cinfo = NULL;
    unseen->data_src = unseen->proto_data = NULL;
    unseen->layers = wmem_list_new(pool);
    unseen->proto_layers = NULL;
    unseen->flags.in_error_pkt = true; /* taps pass over such packets */
    unseen->num = unseen->srcport = unseen->destport = 0;
    unseen->ptype = PT_NONE;
    clear_address(&unseen->src);
    clear_address(&unseen->dst);
    return unseen;
}

/* The same, but of the model's connection and as on a later pass, in which no state changes. */
static inline packet_info *mq_new_revisited_packet(const packet_info *model)
{
    packet_info *copy = mq_new_unseen_packet(model->pool, model);

    copy->fd->visited = true;
    copy->num = model->num;
    copy->src = model->src;
    copy->dst = model->dst;
    copy->ptype = model->ptype;
    copy->srcport = model->srcport;
    copy->destport = model->destport;
    copy->can_desegment = copy->saved_can_desegment = 0;
    return copy;
}

static inline void mq_release_packet(packet_info *copy)
{
    g_slist_free(copy->data_src);
    g_slist_free(copy->proto_data);
}

/* TLS adds a tab for each record that it decrypts. */
static inline unsigned mq_count_tabs(const packet_info *pinfo)
{
    return g_slist_length(pinfo->data_src);
}

/* Calls a heuristic dissector alone, without its list. */
static inline void mq_call_heuristic(const heur_dtbl_entry_t *entry, tvbuff_t *tvb,
                                     packet_info *pinfo, proto_tree *tree)
{
    entry->dissector(tvb, pinfo, tree, NULL);
}

/* Sets a preference of another protocol without applying it, and returns what it was. */
static inline bool mq_swap_preference(pref_t *preference, bool value)
{
    bool was = prefs_get_bool_value(preference, pref_current);

    prefs_set_bool_value(preference, value, pref_current);
    return was;
}

/* Statistics. */

static inline bool mq_has_filter(const stats_tree *tree)
{
    return tree->filter && *tree->filter;
}

/* TCP. */

static inline bool mq_tcp_preference(const char *name)
{
    return prefs_get_bool_value(prefs_find_preference(prefs_find_module("tcp"), name),
                                pref_current);
}

static inline uint32_t mq_last_frame_of(const conversation_t *conversation)
{
    return conversation->last_frame;
}

typedef struct {
    bool syn;
    bool fin;
    bool reset;
} mq_tcp_flags_t;

/* The flags that TCP has seen on a stream, as in tcp.completeness. */
static inline mq_tcp_flags_t mq_tcp_flags(const struct tcp_analysis *tcp)
{
    unsigned seen = tcp ? tcp->conversation_completeness : 0;

    return (mq_tcp_flags_t){seen & 0x01, seen & 0x10, seen & 0x20};
}

/* The direction of the current packet, or the other one. */
static inline const tcp_flow_t *mq_tcp_flow(const struct tcp_analysis *tcp, bool forward)
{
    return tcp == NULL ? NULL : forward ? tcp->fwd : tcp->rev;
}

/* How far a direction went, by its own packets and its peer's acknowledgements. False if it was
 * never seen, or if TCP does not keep track. */
static inline bool mq_tcp_reached(const tcp_flow_t *flow, const tcp_flow_t *peer,
                                  uint32_t *sequence)
{
    uint32_t acknowledged =
        peer && peer->tcp_analyze_seq_info ? peer->tcp_analyze_seq_info->lastack : 0;
    uint32_t sent = flow && flow->tcp_analyze_seq_info ? flow->tcp_analyze_seq_info->nextseq : 0;

    *sequence = acknowledged != 0 && (int32_t)(acknowledged - sent) > 0 ? acknowledged : sent;
    return sent != 0;
}

/* Whether TCP's own bookkeeping is in raw numbers while it hands on relative ones, which depends on
 * the release. End is where the current packet ends, in the numbers that it hands on. */
static inline bool mq_tcp_counts_raw(const tcp_flow_t *flow, uint32_t end)
{
    uint32_t sent = flow && flow->tcp_analyze_seq_info ? flow->tcp_analyze_seq_info->nextseq : end;

    return sent - end > 1 && sent - flow->base_seq - end <= 1;
}

static inline uint32_t mq_tcp_base(const tcp_flow_t *flow)
{
    return flow->base_seq;
}

#endif
