/* -z ibmmq,tree: messages and bytes by queue, formats, failures and dead letters.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include <epan/stats_tree.h>

#include "report/reports.h"
#include "tree/label.h"

enum { MESSAGES, BYTES, FORMATS, FAILURES, DEAD_LETTERS, FAULTS, BRANCHES };

static const char *const branch_names[BRANCHES] = {
    [MESSAGES] = "Messages by queue or topic", [BYTES] = "Data bytes by queue or topic",
    [FORMATS] = "Messages by body format",     [FAILURES] = "Failed calls by reason",
    [DEAD_LETTERS] = "Dead letters by reason", [FAULTS] = "Faults by reason",
};

static int branches[BRANCHES];

static void start_tree(stats_tree *tree)
{
    for (int branch = 0; branch < BRANCHES; branch++) {
        branches[branch] = stats_tree_create_node(tree, branch_names[branch], 0, STAT_DT_INT, true);
    }
}

static void count(stats_tree *tree, int branch, const char *name, int amount)
{
    increase_stat_node(tree, branch_names[branch], 0, true, amount);
    increase_stat_node(tree, name, branches[branch], false, amount);
}

static void count_message(stats_tree *tree, const mq_event_t *event)
{
    wmem_allocator_t *pool = event->pdu->pool;
    const mq_message_t *message = event->message;
    const char *object = mq_object_of(event->context);
    const char *format = message->next.format;

    object = object ? mq_printable(pool, object) : "(unknown)";
    avg_stat_node_add_value_int(tree, branch_names[MESSAGES], 0, true, message->data_length);
    avg_stat_node_add_value_int(tree, object, branches[MESSAGES], false, message->data_length);
    count(tree, BYTES, object, message->data_length);
    count(tree, FORMATS, *format ? mq_printable(pool, format) : "(none)", 1);
    if (message->dead_letter) {
        count(tree, DEAD_LETTERS,
              mq_named(pool, MQDLH_Reason, mq_int(message->dead_letter, MQDLH_Reason)), 1);
    }
}

static tap_packet_status count_event(stats_tree *tree, packet_info *pinfo, epan_dissect_t *edt _U_,
                                     const void *record, tap_flags_t flags _U_)
{
    const mq_event_t *event = record;
    wmem_array_t *faults = event->pdu->faults;

    if (event->message) {
        count_message(tree, event);
    }
    if (event->has_outcome && event->compcode == MQCC_FAILED) {
        count(tree, FAILURES, mq_named(pinfo->pool, MQ_reason, event->reason), 1);
    }
    for (unsigned i = 0; faults && i < wmem_array_get_count(faults); i++) {
        const mq_fault_t *fault = wmem_array_index(faults, i);

        count(tree, FAULTS, mq_named(pinfo->pool, MQFAULT_Reason, fault->reason), 1);
    }
    return TAP_PACKET_REDRAW;
}

void mq_register_traffic_tree(void)
{
    stats_tree_register_plugin(MQ_TAP, "ibmmq", MQ_STATS_TREE_PATH, 0, count_event, start_tree,
                               NULL);
}
