/* Draws from the tables of the overview alone.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "report/page/charts.h"

#include "capture/clock.h"
#include "common/escape.h"

enum {
    WIDTH = 960,
    BOX = 230,
    BOX_HEIGHT = 40,
    ROW = 50,
    MOST_PATHS = 12,
    MOST_BARS = 12,
    LONGEST_NAME = 30
};
enum {
    LABELS = 230,
    BAR = 18,
    BAR_ROW = 28,
    TOTALS = 70,
    AXIS = 150,
    TALL_LANE = 60,
    LOW_LANE = 22,
    LANE_GAP = 14
};

/* The messages of a file all have one time, and so no rate. */
#define SHORTEST_INTERVAL 1000

void mq_put(wmem_strbuf_t *page, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *markup = g_markup_vprintf_escaped(format, arguments);

    va_end(arguments);
    wmem_strbuf_append(page, markup);
    g_free(markup);
}

static void start_picture(wmem_strbuf_t *page, const char *title, int height)
{
    mq_put(page,
           "<h2>%s</h2><div class=\"wide\"><svg viewBox=\"0 0 %d %d\" role=\"img\" "
           "aria-label=\"%s\">\n",
           title, WIDTH, height, title);
}

static void put_text(wmem_strbuf_t *page, int x, int y, const char *anchor, const char *class,
                     const char *text, size_t most)
{
    char *shown = mq_escape_start(text ? text : "", most);

    mq_put(page, "<text x=\"%d\" y=\"%d\" text-anchor=\"%s\" class=\"%s\">%s</text>\n", x, y,
           anchor, class, shown);
    g_free(shown);
}

static const char *text_in(const mq_table_t *table, unsigned row, const char *key)
{
    return mq_cell_named(table, row, key)->text;
}

static int64_t number_in(const mq_table_t *table, unsigned row, const char *key)
{
    return mq_cell_named(table, row, key)->number;
}

/* The first of the rows that has the same address. */
static int first_with(const mq_table_t *table, const unsigned *rows, int index, const char *key)
{
    int first = 0;

    while (g_strcmp0(text_in(table, rows[first], key), text_in(table, rows[index], key)) != 0) {
        first++;
    }
    return first;
}

/* The names in a box are those of all the rows of another table that have its address. */
static const char *names_at(const mq_overview_t *overview, const char *table_key,
                            const char *address_key, const char *address, const char *key)
{
    const mq_table_t *table = mq_table_named(overview, table_key);
    wmem_strbuf_t *names = wmem_strbuf_new(overview->pool, "");

    for (unsigned row = 0; row < table->row_count && wmem_strbuf_get_len(names) <= LONGEST_NAME;
         row++) {
        const char *name = text_in(table, row, key);

        if (name && g_strcmp0(text_in(table, row, address_key), address) == 0 &&
            !strstr(wmem_strbuf_get_str(names), name)) {
            wmem_strbuf_append_printf(names, "%s%s", wmem_strbuf_get_len(names) ? ", " : "", name);
        }
    }
    return wmem_strbuf_get_str(names);
}

static void put_box(wmem_strbuf_t *page, int x, int index, const char *names, const char *address)
{
    mq_put(page, "<rect class=\"box\" x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" rx=\"6\"/>", x,
           index * ROW + 1, BOX, BOX_HEIGHT);
    put_text(page, x + 10, index * ROW + 18, "start", "name",
             *names    ? names
             : x < BOX ? "Client"
                       : "Server",
             LONGEST_NAME);
    put_text(page, x + 10, index * ROW + 34, "start", "", address, LONGEST_NAME);
}

static int64_t failed_calls_on(const mq_overview_t *overview, const mq_table_t *connections,
                               unsigned path)
{
    const mq_table_t *failures = mq_table_named(overview, "failures");
    static const char *const keys[] = {"client", "qmgr", "channel"};
    int64_t count = 0;

    for (unsigned row = 0; row < failures->row_count; row++) {
        bool is_on_it = true;

        for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
            is_on_it &= g_strcmp0(text_in(failures, row, keys[i]),
                                  text_in(connections, path, keys[i])) == 0;
        }
        count += is_on_it ? number_in(failures, row, "count") : 0;
    }
    return count;
}

static void put_path(const mq_overview_t *overview, wmem_strbuf_t *page, const mq_table_t *table,
                     const unsigned *rows, int index)
{
    int own = index * ROW + BOX_HEIGHT / 2;
    int left = first_with(table, rows, index, "client") * ROW + BOX_HEIGHT / 2;
    int right = first_with(table, rows, index, "server") * ROW + BOX_HEIGHT / 2;
    const char *channel = text_in(table, rows[index], "channel");
    bool has_failed = number_in(table, rows[index], "failed");
    int64_t failed_calls = has_failed ? 0 : failed_calls_on(overview, table, rows[index]);

    mq_put(page, "<path class=\"path%s\" d=\"M%d %dC%d %d %d %d %d %dH%dC%d %d %d %d %d %d\"/>",
           has_failed ? " bad" : "", BOX + 1, left, BOX + 50, left, BOX + 40, own, BOX + 90, own,
           WIDTH - BOX - 90, WIDTH - BOX - 40, own, WIDTH - BOX - 50, right, WIDTH - BOX - 1,
           right);
    put_text(page, WIDTH / 2, own - 6, "middle", has_failed ? "bad" : "",
             wmem_strdup_printf(overview->pool, "%s%s%" PRId64 " %s", channel ? channel : "",
                                channel ? ": " : "", number_in(table, rows[index], "count"),
                                text_in(table, rows[index], "outcome")),
             2 * (size_t)LONGEST_NAME);
    if (failed_calls > 0) {
        put_text(page, WIDTH / 2, own + 15, "middle", "bad",
                 mq_counted(overview->pool, failed_calls, "failed call"), LONGEST_NAME);
    }
}

void mq_draw_map(const mq_overview_t *overview, wmem_strbuf_t *page)
{
    const mq_table_t *table = mq_table_named(overview, "connections");
    const unsigned *rows = mq_rows_shown(overview->pool, table, MOST_PATHS);
    int count = (int)MIN(table->row_count, MOST_PATHS);

    if (count == 0) {
        return;
    }
    start_picture(page, "Who connects to what", count * ROW);
    for (int i = 0; i < count; i++) {
        const char *client = text_in(table, rows[i], "client");
        const char *server = text_in(table, rows[i], "server");

        put_path(overview, page, table, rows, i);
        if (first_with(table, rows, i, "client") == i) {
            put_box(page, 1, i, names_at(overview, "clients", "address", client, "appl"), client);
        }
        if (first_with(table, rows, i, "server") == i) {
            put_box(page, WIDTH - BOX - 1, i,
                    names_at(overview, "queue_managers", "server", server, "qmgr"), server);
        }
    }
    mq_put(page, "</svg></div>\n");
}

static const char *const shares[][3] = {
    {"seconds.network", "network", "Network"},
    {"seconds.qmgr", "qmgr", "Queue manager"},
    {"seconds.application", "application", "The application's own"},
    {"seconds.waiting", "waiting", "Waiting for a message"}};

static int64_t total_in(const mq_table_t *table, unsigned row)
{
    int64_t total = 0;

    for (size_t i = 0; i < G_N_ELEMENTS(shares); i++) {
        total += number_in(table, row, shares[i][0]);
    }
    return total;
}

static void put_bar(wmem_allocator_t *pool, wmem_strbuf_t *page, const mq_table_t *table,
                    unsigned row, int y)
{
    const char *name = text_in(table, row,
                               text_in(table, row, "appl")      ? "appl"
                               : text_in(table, row, "channel") ? "channel"
                                                                : "client");
    double scale = (WIDTH - LABELS - TOTALS) / (double)total_in(table, row);
    int64_t before = 0;

    put_text(page, LABELS - 10, y + 14, "end", "name", name, LONGEST_NAME);
    for (size_t i = 0; i < G_N_ELEMENTS(shares); i++) {
        int x = (int)((double)before * scale);

        before += number_in(table, row, shares[i][0]);
        mq_put(page,
               "<rect class=\"%s\" x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\"><title>%s: "
               "%s</title></rect>",
               shares[i][1], LABELS + x, y, (int)((double)before * scale) - x, BAR, shares[i][2],
               mq_named_text(pool, table, row, shares[i][0]));
    }
    put_text(page, WIDTH, y + 14, "end", "", mq_duration_text(pool, before), LONGEST_NAME);
}

void mq_draw_shares(const mq_overview_t *overview, wmem_strbuf_t *page)
{
    const mq_table_t *table = mq_table_named(overview, "time_spent");
    wmem_strbuf_t *bars = wmem_strbuf_new(overview->pool, "");
    int y = 0;

    for (const unsigned *row = mq_rows_shown(overview->pool, table, MOST_BARS);
         *row < table->row_count; row++) {
        if (total_in(table, *row) > 0) {
            put_bar(overview->pool, bars, table, *row, y += BAR_ROW);
        }
    }
    if (y == 0) {
        return;
    }
    start_picture(page, "Whose time it was", y + BAR_ROW);
    for (int i = 0; i < (int)G_N_ELEMENTS(shares); i++) {
        mq_put(page, "<rect class=\"%s\" x=\"%d\" y=\"4\" width=\"12\" height=\"12\"/>",
               shares[i][1], LABELS + i * 165);
        put_text(page, LABELS + i * 165 + 17, 14, "start", "", shares[i][2], LONGEST_NAME);
    }
    wmem_strbuf_append(page, wmem_strbuf_get_str(bars));
    mq_put(page, "</svg></div>\n");
}

static const struct {
    const char *key;
    const char *title;
    const char *class;
    int height;
} lanes[] = {{"messages", "Messages", "application", TALL_LANE},
             {"worst", "Slowest call", "qmgr", TALL_LANE},
             {"failures", "Failed calls", "bad", LOW_LANE},
             {"failed_connections", "Failed connections", "bad", LOW_LANE}};

static void put_lane(wmem_allocator_t *pool, wmem_strbuf_t *page, const mq_table_t *timeline,
                     size_t lane, int floor)
{
    const char *key = lanes[lane].key;
    int step = (WIDTH - AXIS) / (int)timeline->row_count;
    unsigned peak = 0;

    for (unsigned row = 0; row < timeline->row_count; row++) {
        peak = number_in(timeline, row, key) > number_in(timeline, peak, key) ? row : peak;
    }
    for (unsigned row = 0; row < timeline->row_count; row++) {
        if (number_in(timeline, row, key) > 0) {
            int height = MAX((int)(lanes[lane].height * (double)number_in(timeline, row, key) /
                                   (double)number_in(timeline, peak, key)),
                             2);

            mq_put(page,
                   "<rect class=\"%s\" x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\"><title>%s at "
                   "%s</title></rect>",
                   lanes[lane].class, AXIS + (int)row * step, floor - height, step - 2, height,
                   mq_named_text(pool, timeline, row, key),
                   mq_named_text(pool, timeline, row, "time"));
        }
    }
    mq_put(page, "<path class=\"axis\" d=\"M%d %dh%d\"/>", AXIS, floor,
           step * (int)timeline->row_count);
    put_text(page, AXIS - 10, floor - 14, "end", "name", lanes[lane].title, LONGEST_NAME);
    put_text(page, AXIS - 10, floor, "end", "",
             number_in(timeline, peak, key) > 0
                 ? wmem_strconcat(pool, "up to ", mq_named_text(pool, timeline, peak, key), NULL)
                 : "none",
             LONGEST_NAME);
}

void mq_draw_timeline(const mq_overview_t *overview, wmem_strbuf_t *page)
{
    wmem_allocator_t *pool = overview->pool;
    const mq_table_t *timeline = mq_table_named(overview, "timeline");
    int64_t length = timeline->row_count ? number_in(timeline, 0, "length") : 0;
    int floor = 0;

    if (length < SHORTEST_INTERVAL) {
        return;
    }
    start_picture(page, "Over time", 2 * (TALL_LANE + LOW_LANE) + 4 * LANE_GAP + 24);
    for (size_t lane = 0; lane < G_N_ELEMENTS(lanes); lane++) {
        put_lane(pool, page, timeline, lane, floor += lanes[lane].height + LANE_GAP);
    }
    put_text(page, AXIS, floor + 18, "start", "",
             wmem_strconcat(pool, mq_named_text(pool, timeline, 0, "time"), " UTC", NULL),
             LONGEST_NAME);
    put_text(page, (WIDTH + AXIS) / 2, floor + 18, "middle", "",
             wmem_strconcat(pool, "Each bar is ", mq_duration_text(pool, length), NULL),
             LONGEST_NAME);
    put_text(page, WIDTH - 30, floor + 18, "end", "",
             wmem_strconcat(pool, "+", mq_duration_text(pool, length * timeline->row_count), NULL),
             LONGEST_NAME);
    mq_put(page, "</svg></div>\n");
}

enum { MOST_LANES = 6, MOST_STEPS = 20, LANE_HEADING = 30, STEP_ROW = 30, ARROW = 7 };
enum { FROM = 3, TO, STEP, IS_BAD };

/* The lane with that name, which is added if it is new. The last takes all that find no room. */
static int lane_of(const char **names, int *count, const char *name)
{
    int lane = 0;

    while (lane < *count && strcmp(names[lane], name) != 0) {
        lane++;
    }
    if (lane == *count && lane < MOST_LANES) {
        names[(*count)++] = name;
    } else if (lane == MOST_LANES) {
        names[--lane] = "Others";
    }
    return lane;
}

void mq_draw_steps(const mq_table_t *steps, wmem_strbuf_t *page)
{
    int rows = (int)MIN(steps->row_count, MOST_STEPS);
    int height = LANE_HEADING + rows * STEP_ROW;
    const char *names[MOST_LANES];
    int ends[MOST_STEPS][2];
    int count = 0;

    for (int row = 0; row < rows; row++) {
        ends[row][0] = lane_of(names, &count, mq_cells_of(steps, (unsigned)row)[FROM].text);
        ends[row][1] = lane_of(names, &count, mq_cells_of(steps, (unsigned)row)[TO].text);
    }
    int width = WIDTH / MAX(count, 1);

    mq_put(page,
           "<div class=\"wide\"><svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"The steps of "
           "the message\">\n",
           WIDTH, height);
    for (int lane = 0; lane < count; lane++) {
        put_text(page, lane * width + width / 2, 18, "middle", "name", names[lane],
                 (size_t)width / 8);
        mq_put(page, "<path class=\"axis\" d=\"M%d 24V%d\"/>", lane * width + width / 2, height);
    }
    for (int row = 0; row < rows; row++) {
        const mq_cell_t *cells = mq_cells_of(steps, (unsigned)row);
        int from = ends[row][0] * width + width / 2;
        int to = ends[row][1] * width + width / 2;
        int back = to > from ? -ARROW : ARROW;
        int y = LANE_HEADING + row * STEP_ROW + 20;

        mq_put(page, "<path class=\"path%s\" d=\"M%d %dH%dl%d -4m0 8l%d -4\"/>",
               cells[IS_BAD].number ? " bad" : "", from, y, to, back, -back);
        put_text(page, (from + to) / 2, y - 6, "middle", cells[IS_BAD].number ? "bad" : "",
                 cells[STEP].text, LONGEST_NAME);
    }
    mq_put(page, "</svg></div>\n");
}
