/* Opens and commits the output.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "tools/support/output.h"

#include <errno.h>
#include <signal.h>
#include <string.h>

#include <glib/gstdio.h>

#include "tools/support/terminal.h"

#define PERMISSIONS 0777
#define READ_AND_WRITE 0666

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
        g_unlink(doomed); /* NOLINT(bugprone-signal-handler,cert-sig30-c): it is unlink */
    }
    signal(number, SIG_DFL);
    raise(number);
}

/* A file without a name is gone however the program ends. Where the system has none, a handler
 * removes the named one. */
static FILE *open_temporary(output_t *output, int permissions)
{
    char *folder = g_path_get_dirname(output->path);
    FILE *file = open_nameless_file(folder, permissions);

    g_free(folder);
    output->temporary = g_strdup_printf("%s.%08x", output->path, g_random_int());
    output->is_nameless = file != NULL;
    if (file) {
        return file;
    }
    signal(SIGINT, remove_and_die);
    signal(SIGTERM, remove_and_die);
    doomed = output->temporary;
    return create_file(output->temporary, permissions);
}

static FILE *open_named(output_t *output, const char *path)
{
    GStatBuf status;
    bool exists = g_stat(path, &status) == 0;

    if (exists && !g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        return open_file(path, "wb");
    }
    output->path = target_of(path);
    output->replaces = exists && status.st_size > 0;
    return open_temporary(output, exists ? (int)status.st_mode & PERMISSIONS : READ_AND_WRITE);
}

bool output_open(output_t *output, const char *path)
{
    bool standard = path == NULL || strcmp(path, "-") == 0;

    *output = (output_t){.name = standard ? "standard output" : path};
    output->file = standard ? stdout : open_named(output, path);
    if (output->file == NULL) {
        complain("%s: error: %s", output->name, g_strerror(errno));
    } else if (is_terminal(output->file)) {
        complain("%s: error: this is a terminal: give -o FILE, or pipe into tshark -r -",
                 output->name);
        return false;
    }
    return output->file != NULL;
}

/* A link cannot replace a file, so a nameless one takes the temporary name first. */
bool output_close(output_t *output, const char *ending)
{
    bool is_kept = output->temporary && ending;
    char *path = is_kept ? g_strconcat(output->path, ending, NULL) : NULL;
    bool written = fflush(output->file) == 0 && !ferror(output->file) &&
                   (!is_kept || !output->is_nameless || give_name(output->file, output->temporary));

    written = fclose(output->file) == 0 && written;
    written = written && (!is_kept || g_rename(output->temporary, path) == 0);
    if (!written) {
        complain("%s: error: could not be written: %s", output->name, g_strerror(errno));
    }
    if (output->temporary) {
        g_remove(output->temporary);
    }
    doomed = NULL;
    g_free(path);
    g_free(output->path);
    g_free(output->temporary);
    return written;
}
