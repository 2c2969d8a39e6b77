/* The rows of ibmmq_bodies and ibmmq_copybooks.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "message/body/routes.h"

#include <epan/uat.h>

#define PATTERN "A name, with * and ? as wildcards; empty for any"

UAT_CSTRING_CB_DEF(route, queue, mq_route_t)
UAT_CSTRING_CB_DEF(route, qualifier, mq_route_t)
UAT_CSTRING_CB_DEF(route, target, mq_route_t)

/* Whether the target exists is asked later, so the table still loads where it is missing. */
static mq_table_bool check_route(void *record, char **error)
{
    mq_route_t *route = record;
    bool named = route->target && *g_strstrip(route->target);

    *error = named ? NULL : g_strdup("Name a dissector or a file in the last column");
    return named;
}

static void *copy_route(void *to, const void *from, size_t size _U_)
{
    const mq_route_t *route = from;

    *(mq_route_t *)to =
        (mq_route_t){g_strdup(route->queue), g_strdup(route->qualifier), g_strdup(route->target)};
    return to;
}

static void free_route(void *record)
{
    mq_route_t *route = record;

    g_free(route->queue);
    g_free(route->qualifier);
    g_free(route->target);
}

void mq_register_routes(module_t *module, mq_routes_t *table)
{
    const uat_field_t columns[] = {
        UAT_FLD_CSTRING(route, queue, "Queue", PATTERN),
        UAT_FLD_CSTRING(route, qualifier, table->qualifier, PATTERN),
        UAT_FLD_CSTRING(route, target, table->target, table->target_about),
        UAT_END_FIELDS,
    };
    unsigned effects = UAT_AFFECTS_DISSECTION | (table->on_change ? UAT_AFFECTS_FIELDS : 0);
    uat_t *uat =
        uat_new(table->name, sizeof(mq_route_t), table->file, true, &table->rows, &table->count,
                effects, NULL, copy_route, check_route, free_route, table->on_change,
                table->on_reset, wmem_memdup(wmem_epan_scope(), columns, sizeof columns));

    prefs_register_uat_preference(module, table->preference, table->title, table->about, uat);
}

static bool matches(const char *pattern, const char *name)
{
    return pattern == NULL || *pattern == '\0' || g_pattern_match_simple(pattern, name ? name : "");
}

const mq_route_t *mq_route(const mq_routes_t *table, const char *queue, const char *qualifier)
{
    for (unsigned i = 0; i < table->count; i++) {
        const mq_route_t *row = &table->rows[i];

        if (matches(row->queue, queue) && matches(row->qualifier, qualifier)) {
            return row;
        }
    }
    return NULL;
}
