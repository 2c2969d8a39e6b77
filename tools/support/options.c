/* Parses options with GLib.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "tools/support/options.h"

#include <stdlib.h>

#include "tools/support/terminal.h"

bool refuse(const char *why)
{
    complain("%s", why);
    fprintf(stderr, "Try %s --help\n", g_get_prgname());
    return false;
}

bool start_program(const usage_t *usage, char **argv)
{
    gboolean wants_version = FALSE;
    const GOptionEntry version[] = {
        {"version", 0, 0, G_OPTION_ARG_NONE, &wants_version, "Show the version", NULL},
        G_OPTION_ENTRY_NULL,
    };
    char **arguments = platform_start(argv);
    GOptionContext *context = g_option_context_new(NULL);
    GError *error = NULL;

    g_set_prgname(usage->name);
    g_option_context_set_summary(context, usage->summary);
    g_option_context_set_description(context, usage->description);
    g_option_context_add_main_entries(context, usage->options, NULL);
    g_option_context_add_main_entries(context, version, NULL);
    bool parsed =
        g_option_context_parse_strv(context, &arguments, &error) || refuse(error->message);

    g_strfreev(arguments);
    g_clear_error(&error);
    g_option_context_free(context);
    if (parsed && wants_version) {
        printf("%s " MQ_VERSION "\n", usage->name);
        exit(EXIT_SUCCESS);
    }
    return parsed;
}
