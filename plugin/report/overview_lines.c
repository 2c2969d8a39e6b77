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
    mq_selection_t *of_frames; /* the same, as each listener needs an address of its own */
    bool has_filter;
    bool is_due; /* it has had events since it last wrote */
    int width;
    const char *name; /* NULL unless the views are wanted */
    const char *ending;
} listener_t;

static void dump_cell(json_dumper *json, const char *key, const mq_cell_t *cell)
{
    if (cell->kind == MQ_CELL_TEXT) {
        mq_json_text(json, key, cell->text);
    } else if (cell->kind == MQ_CELL_NUMBER || cell->kind == MQ_CELL_CODE) {
        mq_json_number_if(json, key, cell->number, mq_is_known_cell(cell));
    } else if (cell->kind == MQ_CELL_BOOLEAN) {
        mq_json_boolean(json, key, cell->number);
    } else {
        mq_json_seconds(json, key, cell->number, cell->number >= 0);
    }
}

static const char *dot_in(const mq_cell_t *cell)
{
    return cell->key ? strchr(cell->key, '.') : NULL;
}

/* Returns the cell after those of the object, which is null if its first member is not known. */
static const mq_cell_t *dump_object(json_dumper *json, const mq_cell_t *cell, const mq_cell_t *end)
{
    char *key = g_strndup(cell->key, (size_t)(dot_in(cell) - cell->key));
    bool is_known = mq_is_known_cell(cell);

    json_dumper_set_member_name(json, key);
    g_free(key);
    if (is_known) {
        json_dumper_begin_object(json);
    }
    for (; cell < end && dot_in(cell); cell++) {
        if (is_known) {
            dump_cell(json, dot_in(cell) + 1, cell);
        }
    }
    if (is_known) {
        json_dumper_end_object(json);
    } else {
        json_dumper_value_string(json, NULL);
    }
    return cell;
}

static void dump_table(json_dumper *json, const mq_table_t *table)
{
    json_dumper_set_member_name(json, table->key);
    json_dumper_begin_array(json);
    for (unsigned row = 0; row < table->row_count; row++) {
        const mq_cell_t *end = mq_cells_of(table, row) + table->column_count;

        json_dumper_begin_object(json);
        for (const mq_cell_t *cell = mq_cells_of(table, row); cell < end;) {
            if (cell->key && !dot_in(cell)) {
                dump_cell(json, cell->key, cell);
            }
            cell = dot_in(cell) ? dump_object(json, cell, end) : cell + 1;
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
    mq_json_text(&json, "verdict", overview->verdict);
    mq_json_number(&json, "segments", events);
    for (unsigned i = 0; i < overview->table_count; i++) {
        dump_table(&json, &overview->tables[i]);
    }
    mq_json_end_line(&json);
    if (overview->name) {
        mq_json_begin_line(&json);
        mq_json_boolean(&json, "has_traffic",
                        events > 0 || mq_table_named(overview, "connections")->row_count > 0);
        mq_json_boolean(&json, "has_trouble", mq_table_named(overview, "problems")->row_count > 0);
        mq_json_text(&json, "text", mq_overview_text(overview, width));
        mq_json_text(&json, "page_start", mq_page_start(overview->pool));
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
    g_clear_pointer(&selection->links, g_array_unref);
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

/* A connection may have no MQ in any of its frames. */
static tap_packet_status take_frame(void *selection, packet_info *pinfo, epan_dissect_t *edt _U_,
                                    const void *record _U_, tap_flags_t flags _U_)
{
    const mq_link_t *link = mq_link_at(mq_capture_of(pinfo), pinfo);

    if (link) {
        mq_select_link(*(mq_selection_t **)selection, link);
    }
    return TAP_PACKET_DONT_REDRAW;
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
    listener->of_frames = &listener->selection;
    if (!mq_listen(MQ_TAP, option, filter, listener, take_event, print_overview) ||
        (listener->has_filter &&
         !mq_listen("frame", option, filter, &listener->of_frames, take_frame, NULL))) {
        MQ_FAIL_TAP();
    }
    MQ_TAP_STARTED();
}

void mq_register_overview_lines(void)
{
    mq_register_option(OVERVIEW_OPTION, start);
    mq_register_option(VIEWS_OPTION, start);
}
