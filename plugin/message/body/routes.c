/* The table ibmmq_bodies.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "message/body/routes.h"

#include <epan/uat.h>

typedef struct {
    char *queue;
    char *format;
    char *dissector;
} route_t;

static route_t *routes;
static unsigned route_count;

UAT_CSTRING_CB_DEF(route, queue, route_t)
UAT_CSTRING_CB_DEF(route, format, route_t)
UAT_CSTRING_CB_DEF(route, dissector, route_t)

/* Whether the dissector exists is asked later, so the table still loads without a user's script. */
static mq_ws_bool check_route(void *record, char **error)
{
    route_t *route = record;
    bool named = route->dissector && *g_strstrip(route->dissector);

    *error = named ? NULL : g_strdup("Name a dissector, such as json or protobuf");
    return named;
}

static void *copy_route(void *to, const void *from, size_t size _U_)
{
    const route_t *route = from;

    *(route_t *)to =
        (route_t){g_strdup(route->queue), g_strdup(route->format), g_strdup(route->dissector)};
    return to;
}

static void free_route(void *record)
{
    route_t *route = record;

    g_free(route->queue);
    g_free(route->format);
    g_free(route->dissector);
}

void mq_register_routes(module_t *module)
{
    static uat_field_t columns[] = {
        UAT_FLD_CSTRING(route, queue, "Queue", "A name, with * and ? as wildcards; empty for any"),
        UAT_FLD_CSTRING(route, format, "Format",
                        "A name, with * and ? as wildcards; empty for any"),
        UAT_FLD_CSTRING(route, dissector, "Dissector", "The name it is registered under"),
        UAT_END_FIELDS,
    };
    uat_t *table = uat_new("IBM MQ body dissectors", sizeof(route_t), "ibmmq_bodies", true, &routes,
                           &route_count, UAT_AFFECTS_DISSECTION, NULL, copy_route, check_route,
                           free_route, NULL, NULL, columns);

    prefs_register_uat_preference(module, "bodies", "Body dissectors",
                                  "Sends bodies to a dissector by queue or Format", table);
}

bool mq_has_routes(void)
{
    return route_count > 0;
}

static bool matches(const char *pattern, const char *name)
{
    return pattern == NULL || *pattern == '\0' || g_pattern_match_simple(pattern, name);
}

const char *mq_route(const char *queue, const char *format)
{
    for (unsigned i = 0; i < route_count; i++) {
        if (matches(routes[i].queue, queue) && matches(routes[i].format, format)) {
            return routes[i].dissector;
        }
    }
    return NULL;
}
