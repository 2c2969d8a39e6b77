/* Messages and progress. Any thread may call these.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "tools/support/terminal.h"

#include "common/escape.h"

#define PROGRESS_INTERVAL (G_USEC_PER_SEC / 2)

static GMutex lock;
static bool progress_is_on_screen;

G_GNUC_PRINTF(2, 0) static void print(bool is_progress, const char *format, va_list arguments)
{
    char *text = g_strdup_vprintf(format, arguments);
    char *harmless = mq_escape(text);

    clear_progress();
    g_mutex_lock(&lock);
    fprintf(stderr, "%s: %s%s", g_get_prgname(), harmless, is_progress ? "" : "\n");
    progress_is_on_screen = is_progress;
    g_mutex_unlock(&lock);
    g_free(harmless);
    g_free(text);
}

void clear_progress(void)
{
    g_mutex_lock(&lock);
    fputs(progress_is_on_screen ? "\r\033[K" : "", stderr);
    progress_is_on_screen = false;
    g_mutex_unlock(&lock);
}

void complain(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    print(false, format, arguments);
    va_end(arguments);
}

void show_progress(const char *format, ...)
{
    static int64_t next;
    int64_t now = g_get_monotonic_time();
    va_list arguments;

    g_mutex_lock(&lock);
    bool is_due = next > 0 && now > next;

    next = now > next ? now + PROGRESS_INTERVAL : next;
    g_mutex_unlock(&lock);
    if (is_due && is_terminal(stderr)) {
        va_start(arguments, format);
        print(true, format, arguments);
        va_end(arguments);
    }
}
