/* Lays the overview out as HTML, with charts in SVG.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "capture/clock.h"
#include "report/views.h"

enum { WIDTH = 900, HEIGHT = 130, LEFT = 70, TOP = 16, FLOOR = TOP + HEIGHT };

/* The messages of a file all have one time, and so no rate. */
#define SHORTEST_INTERVAL 1000

const char mq_page_start[] =
    "<!DOCTYPE html>\n<html lang=\"en\"><meta charset=\"utf-8\"><title>IBM MQ report</title>\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src "
    "'unsafe-inline'\">\n"
    "<meta name=\"viewport\" content=\"width=device-width\">\n<style>\n"
    "body { font: 15px/1.4 sans-serif; color: #222; max-width: 66em; margin: 1.5em auto; padding: "
    "0 1em }\n"
    "h1, td, li { overflow-wrap: anywhere } li { margin-bottom: .5em }\n"
    "table { border-collapse: collapse } th { text-align: left } .number { text-align: right }\n"
    "td, th { padding: .15em .7em; border-bottom: 1px solid #ddd }\n"
    "code { display: block; color: #555 } svg { width: 100% }\n"
    "text { font-size: 12px; fill: #555 } rect { fill: #3b6fb6 } circle { fill: #c62828 }\n"
    "</style>\n";

/* Each text that it fills in is escaped for HTML. */
G_GNUC_PRINTF(2, 3) static void put(wmem_strbuf_t *page, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *markup = g_markup_vprintf_escaped(format, arguments);

    va_end(arguments);
    wmem_strbuf_append(page, markup);
    g_free(markup);
}

static void write_grid(wmem_allocator_t *pool, wmem_strbuf_t *page, const mq_table_t *table)
{
    bool *is_shown = wmem_alloc_array(pool, bool, table->column_count);

    put(page, "<h2>%s</h2><table>", table->title);
    for (unsigned row = 0; row <= table->row_count; row++) {
        put(page, "\n<tr>");
        for (unsigned i = 0; i < table->column_count; i++) {
            const mq_cell_t *cell = &mq_cells_of(table, row ? row - 1 : 0)[i];
            bool is_number = cell->kind == MQ_CELL_NUMBER || cell->kind == MQ_CELL_DURATION;

            is_shown[i] = row ? is_shown[i] : mq_is_shown(table, i);
            if (is_shown[i]) {
                put(page, is_number ? "<%s class=\"number\">%s" : "<%s>%s", row ? "td" : "th",
                    row ? mq_cell_text(pool, cell) : cell->heading);
            }
        }
    }
    put(page, "\n</table>\n");
}

static const char *value_text(wmem_allocator_t *pool, const mq_table_t *timeline, unsigned row,
                              const char *key)
{
    const mq_cell_t *cell = mq_cell_named(timeline, row, key);
    double seconds = (double)mq_cell_named(timeline, row, "length")->number / MQ_NS_PER_SECOND;

    return cell->kind == MQ_CELL_NUMBER
               ? wmem_strdup_printf(pool, "%.1f/s", (double)cell->number / seconds)
               : mq_cell_text(pool, cell);
}

/* Bars over time, with a dot above each interval that has a failure. */
static void write_chart(wmem_allocator_t *pool, wmem_strbuf_t *page, const mq_table_t *timeline,
                        const char *title, const char *key)
{
    double step = (double)(WIDTH - LEFT) / timeline->row_count;
    int64_t length = mq_cell_named(timeline, 0, "length")->number;
    unsigned peak = 0;

    for (unsigned row = 0; row < timeline->row_count; row++) {
        peak =
            mq_cell_named(timeline, row, key)->number > mq_cell_named(timeline, peak, key)->number
                ? row
                : peak;
    }
    double most = (double)mq_cell_named(timeline, peak, key)->number;

    if (most <= 0 || length < SHORTEST_INTERVAL) {
        return;
    }
    put(page, "<h2>%s</h2><svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"%s\">", title, WIDTH,
        FLOOR + 20, title);
    for (unsigned row = 0; row < timeline->row_count; row++) {
        double height = HEIGHT * MAX((double)mq_cell_named(timeline, row, key)->number, 0) / most;

        put(page,
            "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\"><title>%s</title></rect>",
            LEFT + row * step, FLOOR - height, step - 1, height,
            value_text(pool, timeline, row, key));
        if (mq_cell_named(timeline, row, "failures")->number > 0) {
            put(page, "<circle cx=\"%.1f\" cy=\"6\" r=\"5\"><title>%s failed</title></circle>",
                LEFT + (row + 0.5) * step, mq_named_text(pool, timeline, row, "failures"));
        }
    }
    put(page,
        "<path stroke=\"#999\" d=\"M%d %dH%d\"/><text x=\"%d\" y=\"%d\" "
        "text-anchor=\"end\">%s</text>",
        LEFT, FLOOR, WIDTH, LEFT - 6, TOP + 10, value_text(pool, timeline, peak, key));
    put(page, "<text x=\"%d\" y=\"%d\">%s UTC</text>", LEFT, FLOOR + 15,
        mq_named_text(pool, timeline, 0, "time"));
    put(page,
        "<text x=\"%d\" y=\"%d\" text-anchor=\"end\">+%s. A red dot marks failures.</text></svg>\n",
        WIDTH, FLOOR + 15, mq_duration_text(pool, length * timeline->row_count));
}

const char *mq_overview_page(const mq_overview_t *overview)
{
    wmem_allocator_t *pool = overview->pool;
    wmem_strbuf_t *page = wmem_strbuf_new(pool, "");
    const mq_table_t *findings = mq_table_named(overview, "findings");
    const mq_table_t *timeline = mq_table_named(overview, "timeline");

    put(page, "<h1>%s</h1><h2>%s</h2><p>%s</p><ul>\n", mq_escaped(pool, overview->name),
        mq_verdict(overview), mq_escaped(pool, overview->ending ? overview->ending : ""));
    for (unsigned row = 0; row < findings->row_count; row++) {
        put(page, "<li>%s (frame %s)<code>%s</code>\n", mq_named_text(pool, findings, row, "text"),
            mq_named_text(pool, findings, row, "frame"),
            mq_named_text(pool, findings, row, "filter"));
    }
    put(page, "</ul>\n");
    if (timeline->row_count > 0) {
        write_chart(pool, page, timeline, "Message rate", "messages");
        write_chart(pool, page, timeline, "Worst response time", "worst");
    }
    for (unsigned i = 0; i < overview->table_count; i++) {
        if (overview->tables[i].row_count > 0 && overview->tables[i].layout == MQ_AS_GRID) {
            write_grid(pool, page, &overview->tables[i]);
        }
    }
    return wmem_strbuf_finalize(page);
}
