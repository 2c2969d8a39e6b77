/* For each field that a filter uses, epan lists its items in the order of their making. The items
 * of a PDU are a stretch of each list, and those of the layers below come before all such
 * stretches.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "report/message_filter.h"

#include "internals.h"
#include "message/observer.h"

static GArray *ids; /* of the fields that filters use */

static void note_if_used(const header_field_info *info)
{
    if (info && mq_is_referenced(info)) {
        g_array_append_val(ids, info->id);
    }
}

static void find_ids(void)
{
    void *protocols;
    void *fields;

    ids = g_array_new(FALSE, FALSE, sizeof(int));
    for (int id = proto_get_first_protocol(&protocols); id != -1;
         id = proto_get_next_protocol(&protocols)) {
        note_if_used(proto_registrar_get_nth((unsigned)id));
        for (const header_field_info *info = proto_get_first_protocol_field(id, &fields); info;
             info = proto_get_next_protocol_field(id, &fields)) {
            note_if_used(info);
        }
    }
}

static GPtrArray *items_of(proto_tree *tree, unsigned index)
{
    return proto_get_finfo_ptr_array(tree, g_array_index(ids, int, index));
}

static void mark_start(mq_pdu_t *pdu)
{
    if (pdu->first_pass || pdu->top == NULL || pdu->frame->nesting > 0) {
        return;
    }
    if (ids == NULL) {
        find_ids();
    }
    unsigned *lengths = wmem_alloc_array(pdu->pool, unsigned, ids->len + 1);

    for (unsigned i = 0; i < ids->len; i++) {
        lengths[i] = items_of(pdu->top, i) ? items_of(pdu->top, i)->len : 0;
    }
    mq_collect(pdu, &pdu->frame->marks, &lengths, sizeof lengths);
    pdu->ordinal = wmem_array_get_count(pdu->frame->marks);
}

static unsigned length_at(const mq_pdu_t *pdu, unsigned ordinal, unsigned index, unsigned whole)
{
    wmem_array_t *marks = pdu->frame->marks;

    return ordinal <= wmem_array_get_count(marks)
               ? (*(unsigned **)wmem_array_index(marks, ordinal - 1))[index]
               : whole;
}

static GPtrArray own_items(const mq_pdu_t *pdu, const GPtrArray *all, unsigned index)
{
    unsigned below = length_at(pdu, 1, index, all->len);
    unsigned start = length_at(pdu, pdu->ordinal, index, all->len);
    unsigned own = length_at(pdu, pdu->ordinal + 1, index, all->len) - start;
    void **items = wmem_alloc_array(pdu->pool, void *, below + own + 1);

    for (unsigned i = 0; i < below + own; i++) {
        items[i] = all->pdata[i < below ? i : start + i - below];
    }
    return (GPtrArray){items, below + own};
}

void mq_prepare_message_filters(void)
{
    static bool is_prepared;

    if (!is_prepared) {
        mq_add_observer((mq_observer_t){mark_start, NULL, NULL});
    }
    is_prepared = true;
}

bool mq_matches_alone(dfilter_t *filter, epan_dissect_t *edt, const mq_pdu_t *pdu)
{
    unsigned count = pdu->ordinal ? ids->len : 0;
    GPtrArray *saved = wmem_alloc_array(pdu->pool, GPtrArray, count + 1);

    for (unsigned i = 0; i < count; i++) {
        GPtrArray *items = items_of(pdu->top, i);

        if (items) {
            saved[i] = mq_swap_items(items, own_items(pdu, items, i));
        }
    }
    bool matches = dfilter_apply_edt(filter, edt);

    for (unsigned i = 0; i < count; i++) {
        if (items_of(pdu->top, i)) {
            mq_swap_items(items_of(pdu->top, i), saved[i]);
        }
    }
    return matches;
}
