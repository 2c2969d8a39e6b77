/* Opens and commits the output.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#define _GNU_SOURCE /* NOLINT: for O_TMPFILE */

#include "output.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include <glib/gstdio.h>

#define PERMISSIONS 0777
#define READ_AND_WRITE 0666

bool is_same_file(const char *left, const char *right)
{
    GStatBuf a;
    GStatBuf b;

    return g_stat(left, &a) == 0 && g_stat(right, &b) == 0 && S_ISREG(a.st_mode) &&
           a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

/* Renaming onto a link would replace the link, not its target. */
static char *target_of(const char *path)
{
    char *target = g_file_read_link(path, NULL);
    char *relative = g_path_get_dirname(path);
    char *folder = g_canonicalize_filename(relative, NULL);
    char *resolved = target ? g_canonicalize_filename(target, folder) : g_strdup(path);

    g_free(target);
    g_free(relative);
    g_free(folder);
    return resolved;
}

static const char *volatile doomed; /* the temporary file, for the signal handler */

static void remove_and_die(int number)
{
    if (doomed) {
        unlink(doomed);
    }
    signal(number, SIG_DFL);
    raise(number);
}

/* A file without a name is gone however the program ends. Where the system has none, a handler
 * removes the named one. */
static int open_temporary(output_t *output, int mode)
{
#ifdef O_TMPFILE
    char *folder = g_path_get_dirname(output->path);

    output->nameless = g_file_test("/proc/self/fd", G_FILE_TEST_IS_DIR)
                           ? open(folder, O_TMPFILE | O_WRONLY, mode)
                           : -1;
    g_free(folder);
    if (output->nameless >= 0) {
        return dup(output->nameless);
    }
#endif
    signal(SIGINT, remove_and_die);
    signal(SIGTERM, remove_and_die);
    doomed = output->temporary;
    return g_mkstemp_full(output->temporary, O_WRONLY, mode);
}

/* A link cannot replace a file, so the nameless one takes a temporary name first. */
static bool name_temporary(output_t *output)
{
#ifdef O_TMPFILE
    char source[sizeof "/proc/self/fd/2147483647"];

    if (output->nameless >= 0) {
        g_snprintf(source, sizeof source, "/proc/self/fd/%d", output->nameless);
        g_free(output->temporary);
        output->temporary = g_strdup_printf("%s.%08x", output->path, g_random_int());
        return linkat(AT_FDCWD, source, AT_FDCWD, output->temporary, AT_SYMLINK_FOLLOW) == 0;
    }
#endif
    return true;
}

static FILE *open_file(output_t *output, const char *path)
{
    GStatBuf status;
    bool exists = g_stat(path, &status) == 0;

    if (exists && !S_ISREG(status.st_mode)) {
        return g_fopen(path, "wb");
    }
    output->path = target_of(path);
    output->replaces = exists && status.st_size > 0;
    output->temporary = g_strconcat(output->path, ".XXXXXX", NULL);
    int descriptor =
        open_temporary(output, exists ? (int)status.st_mode & PERMISSIONS : READ_AND_WRITE);

    return descriptor < 0 ? NULL : fdopen(descriptor, "wb");
}

bool output_open(output_t *output, job_t *job, const char *path)
{
    bool standard = path == NULL || strcmp(path, "-") == 0;

    *output = (output_t){.nameless = -1};
#ifdef SIGPIPE
    signal(SIGPIPE, SIG_IGN); /* so that a closed pipe is reported like a full disk */
#endif
    output->file = standard ? stdout : open_file(output, path);
    job->input_name = standard ? "standard output" : path;
    if (output->file == NULL) {
        job_error(job, 0, "%s", g_strerror(errno));
        g_free(output->path);
        g_free(output->temporary);
    } else if (isatty(fileno(output->file))) {
        job_error(job, 0, "this is a terminal: give -o FILE, or pipe into tshark -r -");
        return false;
    }
    return output->file != NULL;
}

static bool put_in_place(output_t *output, job_t *job)
{
    bool beside = job->errors > 0 && output->replaces;
    char *path = g_strconcat(output->path, beside ? ".partial" : "", NULL);
    bool moved = name_temporary(output) && g_rename(output->temporary, path) == 0;

    if (!moved) {
        job_error(job, 0, "%s", g_strerror(errno));
    } else if (beside) {
        job_warning(job, 0, "left as it was; the messages that could be read are in %s", path);
    }
    g_free(path);
    return moved;
}

bool output_commit(output_t *output, job_t *job, bool written)
{
    bool worth_keeping = job->messages > 0 || job->errors == 0;

    job->input_name = output->path ? output->path : "the output";
    if (!written) {
        job_error(job, 0, "could not be written: %s", g_strerror(errno));
    } else if (output->temporary && worth_keeping) {
        written = put_in_place(output, job);
    }
    if (output->temporary && (output->nameless < 0 || worth_keeping)) {
        g_remove(output->temporary);
    }
    doomed = NULL;
    g_free(output->path);
    g_free(output->temporary);
    return written;
}
