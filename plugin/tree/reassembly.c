/* Joins parts with epan's reassembly table. Each run has an id of its own, so runs that share a
 * socket stay apart.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "tree/reassembly.h"

#include <epan/reassemble.h>

#include "tree/expert.h"
#include "tree/ledger.h"

enum { ORPHAN = 1, TOO_LONG = 2, TOO_MANY = 4, INTERRUPTS = 8 };

typedef struct {
    mq_entry_t entry;
    uint32_t run;
    unsigned flags;
} part_t;

static reassembly_table table;
static mq_ledger_t ledger = {MQ_LEDGER_PARTS, {.record_size = sizeof(part_t)}};

static void start_file(void)
{
    mq_store_reset(&ledger.store);
}

void mq_register_parts(void)
{
    reassembly_table_register(&table, &addresses_reassembly_table_functions);
    register_init_routine(start_file);
}

bool mq_abandon(mq_run_t *run, packet_info *pinfo)
{
    bool was_open = run->id != 0;

    if (was_open) {
        fragment_delete(&table, pinfo, run->id, NULL);
    }
    *run = (mq_run_t){0};
    return was_open;
}

static void enter(part_t *part, uint32_t number, mq_span_t span, mq_run_t *run, unsigned flags)
{
    if (flags & MQ_PART_FIRST) {
        part->flags |= mq_abandon(run, span.pdu->pinfo) ? INTERRUPTS : 0;
        run->id = number;
    }
    if (run->id == 0) {
        part->flags |= ORPHAN;
    } else if (mq_left(span) > MQ_MOST_JOINED_BYTES - run->length) {
        part->flags |= TOO_LONG;
    } else if (run->count >= MQ_MOST_PARTS) {
        part->flags |= TOO_MANY;
    } else if (!mq_is_cut(span)) {
        part->run = run->id;
        run->count++;
        run->length += mq_left(span);
        run->id = flags & MQ_PART_LAST ? 0 : run->id;
        return;
    }
    mq_abandon(run, span.pdu->pinfo);
}

static void explain(mq_span_t span, proto_item *item, unsigned flags)
{
    if (flags & INTERRUPTS) {
        mq_expert(span, item, MQ_EXPERT_lost_segment, "The last part of the one before is missing");
    }
    if (flags & ORPHAN) {
        mq_expert(span, item, MQ_EXPERT_lost_segment, "The parts before this one are missing");
    }
    if (flags & TOO_LONG) {
        mq_limit_reached(span, "bytes to join", MQ_MOST_JOINED_BYTES);
    }
    if (flags & TOO_MANY) {
        mq_limit_reached(span, "parts to join", MQ_MOST_PARTS);
    }
}

static mq_span_t show_joined(mq_span_t last, const fragment_head *head)
{
    packet_info *pinfo = last.pdu->pinfo;
    mq_span_t whole = mq_span_over(last, tvb_new_chain(last.source->tvb, head->tvb_data));
    mq_span_t list = mq_add_subtree(mq_nowhere(whole), MQPARTS);

    add_new_data_source(pinfo, whole.source->tvb, "Joined MQ parts");
    for (const fragment_item *part = head->next; part; part = part->next) {
        mq_add_link(list, MQPARTS_Part, part->frame);
        mq_depend_on_frame(pinfo, part->frame);
    }
    mq_add_number(list, MQPARTS_Length, mq_left(whole));
    return whole;
}

bool mq_join(mq_span_t *part, mq_run_t *run, unsigned flags)
{
    packet_info *pinfo = part->pdu->pinfo;
    uint32_t number = mq_ledger_next(&ledger, pinfo, part->pdu->frame);
    part_t *entry = mq_stored(&ledger.store, number);
    bool last = flags & MQ_PART_LAST;

    if (run) {
        enter(entry, number, *part, run, flags);
    }
    explain(*part, mq_add(*part, MQPARTS_Data), entry->flags);
    if (entry->run == 0) {
        return false;
    }
    const fragment_head *head = fragment_add_seq_next(
        &table, part->source->tvb, part->offset, pinfo, entry->run, NULL, mq_left(*part), !last);

    if (head && last && head->tvb_data) {
        *part = show_joined(*part, head);
        return true;
    }
    mq_add_link(*part, MQPARTS_joined_in, head ? head->reassembled_in : 0);
    return false;
}
