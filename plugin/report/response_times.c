/* -z ibmmq,srt: response times by verb. A get that may wait measures how long the queue was empty,
 * not how fast MQ is, so those have rows of their own.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include <string.h>

#include <epan/srt_table.h>

#include "report/reports.h"
#include "tree/clock.h"
#include "tree/names.h"

#define WAITING " (waiting)"

static wmem_array_t *row_names;

static void add_row(const char *verb, bool may_wait)
{
    wmem_array_append_one(row_names, verb);
    if (may_wait) {
        verb = wmem_strconcat(wmem_epan_scope(), verb, WAITING, NULL);
        wmem_array_append_one(row_names, verb);
    }
}

static void list_rows(void)
{
    row_names = wmem_array_new(wmem_epan_scope(), sizeof(const char *));
    FOR_EACH_MEMBER (type, mq_group("MQTST")) {
        bool is_get = type->value == MQTST_MQGET || type->value == MQTST_ASYNC_MESSAGE;

        if (is_get || (type->value >= MQTST_MQCONN && !(type->value & MQTST_REPLY_BIT))) {
            add_row(type->text, is_get);
        }
    }
    FOR_EACH_MEMBER (verb, mq_group("MQSPI")) {
        add_row(verb->text, verb->value == MQSPI_GET);
    }
}

static const char *row_name(unsigned row)
{
    return *(const char **)wmem_array_index(row_names, row);
}

static void start_table(struct register_srt *srt _U_, GArray *tables)
{
    unsigned count = wmem_array_get_count(row_names);
    srt_stat_table *table = init_srt_table("IBM MQ", NULL, tables, (int)count, "Verb", NULL, NULL);

    for (unsigned row = 0; row < count; row++) {
        init_srt_table_row(table, (int)row, row_name(row));
    }
}

static tap_packet_status count_call(void *tap_data, packet_info *pinfo, epan_dissect_t *edt _U_,
                                    const void *record, tap_flags_t flags _U_)
{
    const mq_event_t *event = record;
    const mq_call_t *call = mq_call(event->answered);
    nstime_t asked = mq_time_between(0, call->time);
    srt_stat_table *table = g_array_index(((srt_data_t *)tap_data)->srt_array, srt_stat_table *, 0);

    for (unsigned row = 0; event->answered && event->verb && row < wmem_array_get_count(row_names);
         row++) {
        if (strcmp(row_name(row), event->verb) == 0) {
            add_srt_table_data(table, (int)row + (call->wait_interval != 0), &asked, pinfo);
            return TAP_PACKET_REDRAW;
        }
    }
    return TAP_PACKET_DONT_REDRAW;
}

void mq_register_response_times(void)
{
    list_rows();
    register_srt_table(mq_protocol, MQ_TAP, 1, count_call, start_table, NULL);
}
