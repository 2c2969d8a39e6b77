/* Reads the copybooks whenever the table changes.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "message/body/copybooks.h"

#include <wsutil/filesystem.h>
#include <wsutil/report_message.h>

#include "message/body/routes.h"
#include "message/cobol/copybook.h"
#include "tree/field_set.h"

#define PREFIX "ibmmq.record."
#define MOST_INTEGER_DIGITS 18

static void load_all(void);
static void unload_all(void);

static mq_routes_t table = {
    .name = "IBM MQ copybooks",
    .file = "ibmmq_copybooks",
    .preference = "copybooks",
    .title = "COBOL copybooks",
    .about = "Reads bodies, COMMAREAs and IMS segments as COBOL records",
    .qualifier = "Program or transaction",
    .target = "Copybook",
    .target_about = "A file; a relative path is also looked for in the profile's folder",
    .on_change = load_all,
    .on_reset = unload_all,
};
static mq_field_set_t fields = {"An item of a copybook", NULL};
static wmem_allocator_t *pool;
static wmem_map_t *by_target;

/* Items of one name share a field, whose kind is the first here that any of them needs. Those that
 * do not fit it get the name with an ending. */
static const struct {
    mq_kind_t kind;
    const char *ending;
} kinds[] = {{MQ_KIND_REAL, ".real"},
             {MQ_KIND_INT64, ".integer"},
             {MQ_KIND_TEXT, ".text"},
             {MQ_KIND_MARKER, ".group"}};

static mq_kind_t kind_of(const mq_item_t *item)
{
    const mq_picture_t *picture = &item->picture;

    if (!mq_is_number(item)) {
        return mq_is_group(item) ? MQ_KIND_MARKER : MQ_KIND_TEXT;
    }
    return mq_is_float(item) || picture->scale > 0 ||
                   picture->digits - picture->scale > MOST_INTEGER_DIGITS
               ? MQ_KIND_REAL
               : MQ_KIND_INT64;
}

/* The colons of a :TAG: are left out. */
static char *filter_name(const char *name)
{
    wmem_strbuf_t *text = wmem_strbuf_new(pool, PREFIX);

    for (; *name; name++) {
        if (!strchr(":()", *name)) {
            wmem_strbuf_append_c(text, g_ascii_isalnum(*name) ? g_ascii_tolower(*name) : '_');
        }
    }
    return wmem_strbuf_finalize(text);
}

static bool suits(const header_field_info *field, mq_kind_t kind)
{
    enum ftenum type = mq_describe_field("", &(mq_row_t){.kind = kind}).hfinfo.type;

    return field && (field->type == type || (field->type == FT_DOUBLE && type == FT_INT64));
}

static const header_field_info *field_for(const char *item, size_t rank)
{
    char *name = filter_name(item);
    const header_field_info *field = mq_set_field(&fields, name, item, kinds[rank].kind);

    return suits(field, kinds[rank].kind)
               ? field
               : mq_set_field(&fields, wmem_strconcat(pool, name, kinds[rank].ending, NULL), item,
                              kinds[rank].kind);
}

static void register_items(const mq_copybook_t *copybook, size_t rank)
{
    mq_item_t *item;

    for (unsigned number = 0; (item = mq_item_numbered(copybook, number)) != NULL; number++) {
        if (item->name && kind_of(item) == kinds[rank].kind) {
            item->field = field_for(item->name, rank);
        }
        for (mq_condition_t *condition = item->conditions;
             condition && kinds[rank].kind == MQ_KIND_MARKER; condition = condition->next) {
            condition->field = field_for(condition->name, rank);
        }
    }
}

/* tshark applies the table once for each row that it is given, so an error is told only once. */
static void report_once(const char *error)
{
    static wmem_map_t *told;

    told = told ? told : wmem_map_new(wmem_epan_scope(), wmem_str_hash, g_str_equal);
    if (!wmem_map_contains(told, error)) {
        wmem_map_insert(told, wmem_strdup(wmem_epan_scope(), error), NULL);
        report_failure("The copybook cannot be read: %s", error);
    }
}

static mq_copybook_t *load(const char *path)
{
    char *in_profile = g_path_is_absolute(path) ? NULL : get_persconffile_path(path, true);
    bool is_in_profile = in_profile && !file_exists(path) && file_exists(in_profile);
    mq_copybook_t *copybook = mq_read_copybook(pool, is_in_profile ? in_profile : path);

    if (copybook->error) {
        report_once(copybook->error);
    }
    g_free(in_profile);
    return copybook;
}

static void unload_all(void)
{
    mq_clear_field_set(&fields);
    g_clear_pointer(&pool, wmem_destroy_allocator);
    by_target = NULL;
}

static void load_all(void)
{
    unload_all();
    pool = wmem_allocator_new(WMEM_ALLOCATOR_BLOCK);
    by_target = wmem_map_new(pool, wmem_str_hash, g_str_equal);
    for (unsigned i = 0; i < table.count; i++) {
        const char *path = table.rows[i].target;

        if (!wmem_map_contains(by_target, path)) {
            wmem_map_insert(by_target, wmem_strdup(pool, path), load(path));
        }
    }
    for (size_t rank = 0; rank < G_N_ELEMENTS(kinds); rank++) {
        for (unsigned i = 0; i < table.count; i++) {
            register_items(wmem_map_lookup(by_target, table.rows[i].target), rank);
        }
    }
}

void mq_register_copybooks(module_t *module)
{
    mq_register_routes(module, &table);
}

bool mq_has_copybooks(void)
{
    return table.count > 0 && by_target;
}

const mq_copybook_t *mq_copybook_for(const char *queue, const char *program)
{
    const mq_route_t *row = mq_has_copybooks() ? mq_route(&table, queue, program) : NULL;

    return row ? wmem_map_lookup(by_target, row->target) : NULL;
}
