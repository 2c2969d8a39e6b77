/* Opens and commits the output.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "output.h"

#include <errno.h>
#include <fcntl.h>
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
    int descriptor = g_mkstemp_full(output->temporary, O_WRONLY,
                                    exists ? (int)status.st_mode & PERMISSIONS : READ_AND_WRITE);

    return descriptor < 0 ? NULL : fdopen(descriptor, "wb");
}

bool output_open(output_t *output, job_t *job, const char *path)
{
    bool standard = path == NULL || strcmp(path, "-") == 0;

    *output = (output_t){0};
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

static bool put_in_place(const output_t *output, job_t *job)
{
    bool beside = job->errors > 0 && output->replaces;
    char *path = g_strconcat(output->path, beside ? ".partial" : "", NULL);
    bool moved = g_rename(output->temporary, path) == 0;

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
    if (output->temporary) {
        g_remove(output->temporary);
    }
    g_free(output->path);
    g_free(output->temporary);
    return written;
}
