/* -z ibmmq,overview: the overview as one JSON object.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "report/json.h"
#include "report/listener.h"
#include "report/overview.h"
#include "report/reports.h"
#include "tree/option.h"

#define OPTION "ibmmq,overview"

typedef struct {
    mq_overview_t overview; /* first, so that it leads here */
    json_dumper json;
    bool in_section;
    int64_t events;
} writer_t;

static void end_section(writer_t *writer)
{
    if (writer->in_section) {
        json_dumper_end_array(&writer->json);
    }
}

static void start_section(mq_overview_t *overview, const char *key, const char *title _U_)
{
    writer_t *writer = (writer_t *)overview;

    end_section(writer);
    json_dumper_set_member_name(&writer->json, key);
    json_dumper_begin_array(&writer->json);
    writer->in_section = true;
}

static void add_row(mq_overview_t *overview, const mq_cell_t *cell)
{
    json_dumper *json = &((writer_t *)overview)->json;

    json_dumper_begin_object(json);
    for (; cell->key; cell++) {
        if (cell->kind == MQ_CELL_TEXT) {
            mq_json_text(json, cell->key, cell->text);
        } else if (cell->kind == MQ_CELL_NUMBER) {
            mq_json_number(json, cell->key, cell->number);
        } else if (cell->kind == MQ_CELL_BOOLEAN) {
            mq_json_boolean(json, cell->key, cell->number);
        } else {
            mq_json_seconds(json, cell->key, cell->number, cell->number >= 0);
        }
    }
    json_dumper_end_object(json);
}

static tap_packet_status count_event(void *tap_data, packet_info *pinfo _U_,
                                     epan_dissect_t *edt _U_, const void *record _U_,
                                     tap_flags_t flags _U_)
{
    ((writer_t *)tap_data)->events++;
    return TAP_PACKET_REDRAW;
}

static void print_overview(void *tap_data)
{
    writer_t *writer = tap_data;

    mq_json_begin_line(&writer->json);
    mq_json_number(&writer->json, "segments", writer->events);
    writer->in_section = false;
    mq_write_overview(&writer->overview);
    end_section(writer);
    mq_json_end_line(&writer->json);
}

static mq_tap_started start(const char *argument _U_, void *user_data _U_)
{
    writer_t *writer = wmem_new0(wmem_epan_scope(), writer_t);

    writer->overview = (mq_overview_t){NULL, start_section, add_row};
    if (!mq_listen(MQ_TAP, OPTION, OPTION, writer, count_event, print_overview)) {
        MQ_FAIL_TAP();
    }
    MQ_TAP_STARTED();
}

void mq_register_overview_line(void)
{
    mq_register_option(OPTION, start);
}
