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

/* A copy through which another dissector changes no column, layer, tab or tap. */
static inline packet_info *mq_copy_packet(const packet_info *pinfo)
{
    packet_info *copy = wmem_memdup(pinfo->pool, pinfo, sizeof *pinfo);

    copy->cinfo = NULL;
    copy->data_src = NULL;
    copy->layers = wmem_list_new(pinfo->pool);
    copy->proto_layers = NULL;
    copy->flags.in_error_pkt = true; /* taps pass over such packets */
    return copy;
}

/* Makes the copy a new frame 0 of no connection. epan drops the expert items of frame 0. */
static inline void mq_detach_packet(packet_info *copy)
{
    copy->fd = wmem_memdup(copy->pool, copy->fd, sizeof *copy->fd);
    copy->fd->visited = false;
    copy->num = copy->srcport = copy->destport = 0;
    copy->ptype = PT_NONE;
    clear_address(&copy->src);
    clear_address(&copy->dst);
}

static inline void mq_release_packet(packet_info *copy)
{
    g_slist_free(copy->data_src);
}

/* Calls a heuristic dissector alone, without its list. */
static inline void mq_call_heuristic(const heur_dtbl_entry_t *entry, tvbuff_t *tvb,
                                     packet_info *pinfo, proto_tree *tree)
{
    entry->dissector(tvb, pinfo, tree, NULL);
}

/* TCP. */

static inline uint32_t mq_last_frame_of(const conversation_t *conversation)
{
    return conversation->last_frame;
}

/* The flag behind tcp.analysis.lost_segment, which is in no header. */
static inline bool mq_tcp_follows_gap(const struct tcp_analysis *tcp)
{
    return tcp && tcp->ta && tcp->ta->flags & 0x0002;
}

#endif
