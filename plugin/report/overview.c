/* Holds the tables of an overview, and puts their cells into words.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "report/overview.h"

#include "capture/clock.h"
#include "common/calendar.h"
#include "common/escape.h"

void mq_start_table(mq_overview_t *overview, const char *key, const char *title, mq_layout_t layout,
                    bool is_trouble)
{
    g_assert(overview->table_count < MQ_MOST_TABLES);
    overview->tables[overview->table_count++] = (mq_table_t){
        key, title, layout, is_trouble, .cells = wmem_array_new(overview->pool, sizeof(mq_cell_t))};
}

void mq_add_row(mq_overview_t *overview, const mq_cell_t *cells, size_t size)
{
    mq_table_t *table = &overview->tables[overview->table_count - 1];

    table->column_count = (unsigned)(size / sizeof *cells);
    table->row_count++;
    wmem_array_append(table->cells, cells, table->column_count);
}

static void add_to_set(GArray **set, uint32_t number)
{
    *set = *set ? *set : g_array_new(FALSE, TRUE, sizeof(bool));
    g_array_index(g_array_set_size(*set, MAX((*set)->len, number + 1)), bool, number) = true;
}

static bool is_in_set(const GArray *set, uint32_t number)
{
    return set && number < set->len && g_array_index(set, bool, number);
}

void mq_select(mq_selection_t *selection, const mq_event_t *event)
{
    add_to_set(&selection->frames, event->pdu->number);
    add_to_set(&selection->conversations, event->context->conversation);
    selection->events++;
}

bool mq_has_frame(const mq_overview_t *overview, uint32_t frame)
{
    return overview->selection == NULL || is_in_set(overview->selection->frames, frame);
}

bool mq_has_call(const mq_overview_t *overview, uint32_t call)
{
    return mq_has_frame(overview, mq_call(overview->capture, call)->frame) ||
           mq_has_frame(overview, mq_call(overview->capture, call)->reply_frame);
}

bool mq_has_conversation(const mq_overview_t *overview, uint32_t conversation)
{
    return overview->selection == NULL ||
           is_in_set(overview->selection->conversations, conversation);
}

const mq_table_t *mq_table_named(const mq_overview_t *overview, const char *key)
{
    const mq_table_t *table = overview->tables;

    while (strcmp(table->key, key) != 0) {
        table++;
    }
    return table;
}

const mq_cell_t *mq_cell_named(const mq_table_t *table, unsigned row, const char *key)
{
    const mq_cell_t *cell = mq_cells_of(table, row);

    while (g_strcmp0(cell->key, key) != 0) {
        cell++;
    }
    return cell;
}

static bool is_known(const mq_cell_t *cell)
{
    return cell->kind == MQ_CELL_TEXT
               ? cell->text != NULL
               : cell->kind < MQ_CELL_DURATION || cell->number >= (cell->kind == MQ_CELL_MOMENT);
}

static const char *kept_in(wmem_allocator_t *pool, char *text)
{
    const char *copy = wmem_strdup(pool, text);

    g_free(text);
    return copy;
}

const char *mq_cell_text(wmem_allocator_t *pool, const mq_cell_t *cell)
{
    if (!is_known(cell)) {
        return "-";
    }
    switch (cell->kind) {
    case MQ_CELL_TEXT:
        return kept_in(pool, mq_escape(cell->text));
    case MQ_CELL_NUMBER:
        return wmem_strdup_printf(pool, "%" PRId64, cell->number);
    case MQ_CELL_BOOLEAN:
        return cell->number ? "yes" : "no";
    case MQ_CELL_DURATION:
        return mq_duration_text(pool, cell->number);
    default:
        return kept_in(pool, mq_calendar_text(cell->number / MQ_NS_PER_SECOND));
    }
}

bool mq_is_shown(const mq_table_t *table, unsigned column)
{
    for (unsigned row = 0; row < table->row_count; row++) {
        if (mq_cells_of(table, row)[column].heading && is_known(&mq_cells_of(table, row)[column])) {
            return true;
        }
    }
    return false;
}

bool mq_has_trouble(const mq_overview_t *overview)
{
    for (unsigned i = 0; i < overview->table_count; i++) {
        if (overview->tables[i].is_trouble && overview->tables[i].row_count > 0) {
            return true;
        }
    }
    return false;
}

const char *mq_verdict(const mq_overview_t *overview)
{
    unsigned count = mq_table_named(overview, "findings")->row_count;
    bool is_partial = mq_table_named(overview, "incomplete")->row_count > 0 || overview->ending;

    return wmem_strdup_printf(overview->pool, "%s finding%s%s",
                              count ? wmem_strdup_printf(overview->pool, "%u", count) : "No",
                              count == 1 ? "" : "s", is_partial ? " in what could be read" : "");
}
