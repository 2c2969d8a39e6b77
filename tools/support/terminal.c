/* Messages and progress.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "tools/support/terminal.h"

#include <inttypes.h>

#define PROGRESS_INTERVAL (G_USEC_PER_SEC / 2)
#define BYTES_PER_MB 1000000

static bool progress_is_on_screen;

void clear_progress(void)
{
    if (progress_is_on_screen) {
        fputs("\r\033[K", stderr);
        progress_is_on_screen = false;
    }
}

static void print_harmless(const char *text)
{
    char *valid = g_utf8_make_valid(text, -1);

    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        if (g_unichar_isprint(g_utf8_get_char(at))) {
            fwrite(at, 1, (size_t)(g_utf8_next_char(at) - at), stderr);
        } else {
            fputc('?', stderr);
        }
    }
    g_free(valid);
}

void complain(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);

    va_end(arguments);
    clear_progress();
    fprintf(stderr, "%s: ", g_get_prgname());
    print_harmless(text);
    fputc('\n', stderr);
    g_free(text);
}

void show_progress(const char *what, uint64_t bytes, unsigned count, const char *things)
{
    static int64_t next;
    int64_t now = g_get_monotonic_time();

    if (now <= next) {
        return;
    }
    if (next > 0 && is_terminal(stderr)) {
        clear_progress();
        print_harmless(what);
        fprintf(stderr, ": %" PRIu64 " MB read, %u %s", bytes / BYTES_PER_MB, count, things);
        progress_is_on_screen = true;
    }
    next = now + PROGRESS_INTERVAL;
}
