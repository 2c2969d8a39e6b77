/* -z ibmmq,overview[,FILTER]: the overview as one line of JSON.
 *
 * -z ibmmq,views,WIDTH,NAME,ENDING[,FILTER] is for mqreport. It writes that line, and then one with
 * the text and the page. NAME and ENDING are escaped as in a URI.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "report/json.h"
#include "report/listener.h"
#include "report/reports.h"
#include "report/tables.h"
#include "report/views.h"

#define OVERVIEW_OPTION "ibmmq,overview"
#define VIEWS_OPTION "ibmmq,views"

enum { WIDTH, NAME, ENDING, FILTER, PARTS };

typedef struct {
    mq_selection_t selection;
    bool has_filter;
    bool is_due; /* it has had events since it last wrote */
    int width;
    const char *name; /* NULL unless the views are wanted */
    const char *ending;
} listener_t;

static void dump_cell(json_dumper *json, const mq_cell_t *cell)
{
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

static void dump_table(json_dumper *json, const mq_table_t *table)
{
    json_dumper_set_member_name(json, table->key);
    json_dumper_begin_array(json);
    for (unsigned row = 0; row < table->row_count; row++) {
        json_dumper_begin_object(json);
        for (unsigned i = 0; i < table->column_count; i++) {
            if (mq_cells_of(table, row)[i].key) {
                dump_cell(json, &mq_cells_of(table, row)[i]);
            }
        }
        json_dumper_end_object(json);
    }
    json_dumper_end_array(json);
}

static void print_lines(const mq_overview_t *overview, int width)
{
    int64_t events =
        overview->selection ? overview->selection->events : (int64_t)overview->capture->event_count;
    json_dumper json;

    mq_json_begin_line(&json);
    if (overview->name) {
        mq_json_text(&json, "capture", overview->name);
        mq_json_text(&json, "cut_short", overview->ending);
    }
    mq_json_number(&json, "segments", events);
    for (unsigned i = 0; i < overview->table_count; i++) {
        dump_table(&json, &overview->tables[i]);
    }
    mq_json_end_line(&json);
    if (overview->name) {
        mq_json_begin_line(&json);
        mq_json_boolean(&json, "has_traffic", events > 0);
        mq_json_boolean(&json, "has_trouble", mq_has_trouble(overview));
        mq_json_text(&json, "text", mq_overview_text(overview, width));
        mq_json_text(&json, "page_start", mq_page_start);
        mq_json_text(&json, "page", mq_overview_page(overview));
        mq_json_end_line(&json);
    }
}

static void print_overview(void *tap_data)
{
    listener_t *listener = tap_data;
    mq_selection_t *selection = &listener->selection;
    mq_overview_t overview = {mq_concluded_capture(), listener->has_filter ? selection : NULL,
                              .name = listener->name, .ending = listener->ending};

    mq_fill_overview(&overview);
    print_lines(&overview, listener->width);
    wmem_destroy_allocator(overview.pool);
    g_clear_pointer(&selection->frames, g_array_unref);
    g_clear_pointer(&selection->conversations, g_array_unref);
    selection->events = 0;
    listener->is_due = false;
}

/* With tshark -M, each stretch of the capture gets a line of its own. */
static void print_before_reset(mq_capture_t *capture _U_, void *listener)
{
    if (((listener_t *)listener)->is_due) {
        print_overview(listener);
    }
}

static tap_packet_status take_event(void *tap_data, packet_info *pinfo _U_, epan_dissect_t *edt _U_,
                                    const void *event, tap_flags_t flags _U_)
{
    listener_t *listener = tap_data;

    if (!listener->is_due) {
        listener->is_due = true;
        mq_before_reset(print_before_reset, listener);
    }
    if (listener->has_filter) {
        mq_select(&listener->selection, event);
    }
    return TAP_PACKET_REDRAW;
}

static mq_tap_started start(const char *argument, void *user_data _U_)
{
    listener_t *listener = wmem_new0(wmem_epan_scope(), listener_t);
    bool has_views = g_str_has_prefix(argument, VIEWS_OPTION);
    const char *option = has_views ? VIEWS_OPTION : OVERVIEW_OPTION;
    const char *filter = mq_filter_of(option, argument);

    if (has_views) {
        char **parts = wmem_strsplit(wmem_epan_scope(), filter, ",", PARTS);
        unsigned count = parts ? g_strv_length(parts) : 0;

        listener->width = count > WIDTH ? (int)g_ascii_strtoll(parts[WIDTH], NULL, 10) : 0;
        listener->name = count > NAME ? g_uri_unescape_string(parts[NAME], NULL) : "";
        listener->ending =
            count > ENDING && *parts[ENDING] ? g_uri_unescape_string(parts[ENDING], NULL) : NULL;
        filter = count > FILTER ? parts[FILTER] : "";
    }
    listener->has_filter = *filter != '\0';
    if (!mq_listen(MQ_TAP, option, filter, listener, take_event, print_overview)) {
        MQ_FAIL_TAP();
    }
    MQ_TAP_STARTED();
}

void mq_register_overview_lines(void)
{
    mq_register_option(OVERVIEW_OPTION, start);
    mq_register_option(VIEWS_OPTION, start);
}
