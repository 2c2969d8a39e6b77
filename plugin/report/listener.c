/* Starts the listeners of the reports that write to standard output.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "report/listener.h"

#include <epan/stat_tap_ui.h>
#include <signal.h>
#include <string.h>
#include <wsutil/report_message.h>

void mq_register_option(const char *name,
                        mq_tap_started (*start)(const char *argument, void *unused))
{
    stat_tap_ui option = {REGISTER_STAT_GROUP_GENERIC, NULL, name, start, 0, NULL};

    register_stat_tap_ui(wmem_memdup(wmem_epan_scope(), &option, sizeof option), NULL);
}

const char *mq_filter_of(const char *option, const char *argument)
{
    const char *rest = argument + strlen(option);

    return rest + (*rest == ',');
}

bool mq_listen(const char *tap, const char *option, const char *filter, void *listener,
               tap_packet_cb on_event, tap_draw_cb on_end)
{
    GString *error = register_tap_listener(tap, listener, filter, TL_REQUIRES_NOTHING, NULL,
                                           on_event, on_end, NULL);

#ifdef SIGPIPE
    signal(SIGPIPE, SIG_IGN); /* so that a closed pipe is reported like a full disk */
#endif
    if (error) {
        report_failure("-z %s: %s", option, error->str);
        g_string_free(error, TRUE);
    }
    return error == NULL;
}
