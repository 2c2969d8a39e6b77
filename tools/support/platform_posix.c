/* Files and processes on all systems but Windows.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#define _GNU_SOURCE /* NOLINT: for O_TMPFILE */

#include "tools/support/platform.h"

#ifndef _WIN32

#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <glib-unix.h>
#include <glib/gstdio.h>

#define TSHARK_OF_MACOS "/Applications/Wireshark.app/Contents/MacOS/tshark"

static void (*handle_interruption)(void);

char **platform_start(char **argv)
{
    setlocale(LC_CTYPE, "");
    signal(SIGPIPE, SIG_IGN); /* so that a closed pipe is an error of write, like a full disk */
    return argv;
}

static gboolean take_signal(void *unused G_GNUC_UNUSED)
{
    handle_interruption();
    return G_SOURCE_CONTINUE;
}

static void *wait_for_signals(void *unused G_GNUC_UNUSED)
{
    g_main_loop_run(g_main_loop_new(NULL, FALSE));
    return NULL;
}

/* A signal that is ignored, as SIGHUP is under nohup, stays so. */
void on_interruption(void (*handle)(void))
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};

    handle_interruption = handle;
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++) {
        struct sigaction action;

        if (sigaction(signals[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN) {
            g_unix_signal_add(signals[i], take_signal, NULL);
        }
    }
    g_thread_unref(g_thread_new("signals", wait_for_signals, NULL));
}

bool is_terminal(FILE *file)
{
    return isatty(fileno(file));
}

int terminal_width(void)
{
    struct winsize size;

    return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

bool is_closed_pipe(int error)
{
    return error == EPIPE;
}

char *identity_of_file(const char *path, FILE *stream)
{
    struct stat found;

    return (path ? stat(path, &found) : fstat(fileno(stream), &found)) == 0 &&
                   S_ISREG(found.st_mode)
               ? g_strdup_printf("%jx %jx", (uintmax_t)found.st_dev, (uintmax_t)found.st_ino)
               : NULL;
}

FILE *open_file(const char *path, const char *mode)
{
    return fopen(path, mode);
}

bool seek_to(FILE *file, int64_t offset)
{
    return fseeko(file, offset, SEEK_SET) == 0;
}

static FILE *as_stream(int descriptor)
{
    return descriptor < 0 ? NULL : fdopen(descriptor, "w+b");
}

FILE *create_file(const char *path, int permissions)
{
    return as_stream(open(path, O_RDWR | O_CREAT | O_EXCL, permissions));
}

bool keep_private(FILE *file)
{
    return fchmod(fileno(file), S_IRUSR | S_IWUSR) == 0;
}

char *drop_name(FILE *file, const char *path)
{
    g_unlink(path);
    return g_strdup_printf("/dev/fd/%d", fileno(file));
}

FILE *open_nameless_file(const char *folder G_GNUC_UNUSED, int permissions G_GNUC_UNUSED)
{
#ifdef O_TMPFILE
    if (g_file_test("/proc/self/fd", G_FILE_TEST_IS_DIR)) {
        return as_stream(open(folder, O_TMPFILE | O_RDWR, permissions));
    }
#endif
    return NULL;
}

bool give_name(FILE *nameless, const char *path)
{
    char source[sizeof "/proc/self/fd/2147483647"];

    g_snprintf(source, sizeof source, "/proc/self/fd/%d", fileno(nameless));
    return linkat(AT_FDCWD, source, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
}

static void leave_terminal(void *unused G_GNUC_UNUSED)
{
    setsid();
}

/* The child needs the open descriptors, to which paths such as /dev/fd/5 refer. */
bool start_child(child_t *child, const char *const *argv, FILE *errors, GError **error)
{
    int output = -1;
    int input = -1;
    bool started = g_spawn_async_with_pipes_and_fds(
        NULL, argv, NULL,
        G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_LEAVE_DESCRIPTORS_OPEN,
        child->wants_input ? leave_terminal : NULL, NULL, -1, -1, fileno(errors), NULL, NULL, 0,
        &child->id, child->wants_input ? &input : NULL, &output, NULL, error);

    child->output = started ? fdopen(output, "rb") : NULL;
    child->input = started && child->wants_input ? fdopen(input, "wb") : NULL;
    return started;
}

bool end_child(child_t *child)
{
    int status;

    fclose(child->output);
    return waitpid(child->id, &status, 0) == child->id && status == 0;
}

void kill_child(const child_t *child)
{
    kill(child->id, SIGKILL);
    waitpid(child->id, NULL, 0);
}

char *find_tshark(void)
{
    char *path = g_find_program_in_path("tshark");

    return path ? path
                : g_strdup(g_file_test(TSHARK_OF_MACOS, G_FILE_TEST_EXISTS) ? TSHARK_OF_MACOS
                                                                            : "tshark");
}

char *shell_word(const char *word)
{
    return *word && !word[strspn(word, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "%+-./_")]
               ? g_strdup(word)
               : g_shell_quote(word);
}

#endif
