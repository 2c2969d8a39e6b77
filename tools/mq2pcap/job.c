/* Talks to the user, on standard error.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "job.h"

#include <inttypes.h>
#include <stdio.h>

#define PROGRESS_INTERVAL (G_USEC_PER_SEC / 2)
#define BYTES_PER_MB 1000000

void job_clear_progress(job_t *job)
{
    if (job->progress_on_screen) {
        fputs("\r\033[K", stderr);
        job->progress_on_screen = false;
    }
}

/* File names and quoted input must not steer the terminal. */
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

G_GNUC_PRINTF(4, 0)
static void report(job_t *job, unsigned line, const char *severity, const char *format,
                   va_list arguments)
{
    char *text = g_strdup_vprintf(format, arguments);

    job_clear_progress(job);
    fputs("mq2pcap: ", stderr);
    print_harmless(job->input_name);
    if (line > 0) {
        fprintf(stderr, ":%u", line);
    }
    fprintf(stderr, ": %s: ", severity);
    print_harmless(text);
    fputc('\n', stderr);
    g_free(text);
}

void job_error(job_t *job, unsigned line, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    report(job, line, "error", format, arguments);
    va_end(arguments);
    job->errors++;
}

void job_warning(job_t *job, unsigned line, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    report(job, line, "warning", format, arguments);
    va_end(arguments);
}

void job_finish_message(job_t *job, message_t *message)
{
    if (message->too_long) {
        job_error(job, message->line, "the message is longer than MQ allows");
    } else if (message->started && !message->bad) {
        job->messages++;
        job->write(job, message);
    }
    message_reset(message);
}

void job_progress(job_t *job, uint64_t bytes_read)
{
    int64_t now = job->shows_progress ? g_get_monotonic_time() : 0;

    if (now <= job->next_progress) {
        return;
    }
    if (job->next_progress > 0) {
        job_clear_progress(job);
        print_harmless(job->input_name);
        fprintf(stderr, ": %" PRIu64 " MB read, %u messages", bytes_read / BYTES_PER_MB,
                job->messages);
        job->progress_on_screen = true;
    }
    job->next_progress = now + PROGRESS_INTERVAL;
}
