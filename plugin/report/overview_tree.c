/* The overview under Statistics, and as -z ibmmq_overview,tree.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include <epan/stats_tree.h>
#include <epan/to_str.h>

#include "report/overview.h"
#include "report/reports.h"
#include "tree/clock.h"
#include "tree/label.h"

#define NANOSECONDS_PER_MILLISECOND 1e6

typedef struct {
    mq_overview_t overview; /* first, so that it leads here */
    stats_tree *tree;
    const char *title;
    int section;
} writer_t;

static bool is_written;

static void start_section(mq_overview_t *overview, const char *key _U_, const char *title)
{
    writer_t *writer = (writer_t *)overview;

    writer->title = title;
    if (title) {
        writer->section = stats_tree_create_node(writer->tree, title, 0, STAT_DT_INT, true);
    }
}

static void say_cell(wmem_strbuf_t *line, wmem_allocator_t *pool, const mq_cell_t *cell)
{
    bool is_moment = strcmp(cell->key, "first") == 0 || strcmp(cell->key, "last") == 0;
    nstime_t time = mq_time_between(0, (uint64_t)cell->number);
    const char *comma = wmem_strbuf_get_len(line) ? ", " : "";

    if (cell->kind == MQ_CELL_TEXT && cell->text) {
        wmem_strbuf_append_printf(line, "%s%s", comma, mq_printable(pool, cell->text));
    } else if (cell->kind == MQ_CELL_NUMBER && cell->number != 0) {
        wmem_strbuf_append_printf(line, "%s%s %" PRId64, comma, cell->key, cell->number);
    } else if (cell->kind == MQ_CELL_BOOLEAN && cell->number) {
        wmem_strbuf_append_printf(line, "%s%s", comma, cell->key);
    } else if (is_moment) {
        wmem_strbuf_append_printf(line, "%s%s %s", comma, cell->key,
                                  abs_time_to_str(pool, &time, ABSOLUTE_TIME_UTC, true));
    } else if (cell->kind == MQ_CELL_SECONDS && cell->number >= 0) {
        wmem_strbuf_append_printf(line, "%s%s %.1f ms", comma, cell->key,
                                  (double)cell->number / NANOSECONDS_PER_MILLISECOND);
    }
}

/* A finding's text says it all, and has its escapes. */
static void add_row(mq_overview_t *overview, const mq_cell_t *cells)
{
    const writer_t *writer = (writer_t *)overview;
    bool is_finding = strcmp(cells->key, "text") == 0;
    wmem_strbuf_t *line = wmem_strbuf_new(overview->pool, is_finding ? cells->text : "");

    if (writer->title == NULL) {
        return;
    }
    for (const mq_cell_t *cell = cells; cell->key && !is_finding; cell++) {
        say_cell(line, overview->pool, cell);
    }
    tick_stat_node(writer->tree, writer->title, 0, true);
    tick_stat_node(writer->tree, wmem_strbuf_get_str(line), writer->section, false);
}

static void start_tree(stats_tree *tree _U_)
{
    is_written = false;
}

/* The records are complete by the time that a later pass meets its first segment. */
static tap_packet_status write_once(stats_tree *tree, packet_info *pinfo _U_,
                                    epan_dissect_t *edt _U_, const void *record,
                                    tap_flags_t flags _U_)
{
    writer_t writer = {{NULL, start_section, add_row}, tree, NULL, 0};

    if (is_written) {
        return TAP_PACKET_DONT_REDRAW;
    }
    is_written = true;
    if (((const mq_event_t *)record)->pdu->first_pass) {
        start_section(&writer.overview, NULL,
                      "The overview needs the whole capture: give tshark -2");
    } else {
        mq_write_overview(&writer.overview);
    }
    return TAP_PACKET_REDRAW;
}

void mq_register_overview_tree(void)
{
    stats_tree_register_plugin(MQ_TAP, "ibmmq_overview", MQ_STATS_TREE_PATH("Overview"), 0,
                               write_once, start_tree, NULL);
}
