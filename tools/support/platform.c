/* Files and processes, with Windows's wide names.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#define _GNU_SOURCE /* NOLINT: for O_TMPFILE */

#include "tools/support/platform.h"

#include <fcntl.h>
#include <locale.h>
#include <signal.h>

#include <glib/gstdio.h>

#ifdef _WIN32

#include <io.h>
#include <windows.h>

static wchar_t *wide(const char *text)
{
    return (wchar_t *)g_utf8_to_utf16(text, -1, NULL, NULL, NULL);
}

char **platform_start(char **argv G_GNUC_UNUSED)
{
    setlocale(LC_CTYPE, "");
    SetConsoleOutputCP(CP_UTF8);
    _setmode(_fileno(stdin), _O_BINARY);
    _setmode(_fileno(stdout), _O_BINARY);
    return g_win32_get_command_line();
}

/* _isatty also says yes to NUL. */
bool is_terminal(FILE *file)
{
    DWORD mode;

    return GetConsoleMode((HANDLE)_get_osfhandle(_fileno(file)), &mode);
}

static bool identify(const char *path, BY_HANDLE_FILE_INFORMATION *identity)
{
    wchar_t *name = wide(path);
    HANDLE file = CreateFileW(name, 0, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
                              OPEN_EXISTING, 0, NULL);
    bool is_known =
        GetFileType(file) == FILE_TYPE_DISK && GetFileInformationByHandle(file, identity);

    CloseHandle(file);
    g_free(name);
    return is_known;
}

bool is_same_file(const char *left, const char *right)
{
    BY_HANDLE_FILE_INFORMATION a;
    BY_HANDLE_FILE_INFORMATION b;

    return identify(left, &a) && identify(right, &b) &&
           a.dwVolumeSerialNumber == b.dwVolumeSerialNumber &&
           a.nFileIndexHigh == b.nFileIndexHigh && a.nFileIndexLow == b.nFileIndexLow;
}

static FILE *open_with(const char *path, int flags, const char *mode)
{
    wchar_t *name = wide(path);
    int descriptor =
        name ? _wopen(name, flags | _O_BINARY | _O_NOINHERIT, _S_IREAD | _S_IWRITE) : -1;

    g_free(name);
    return descriptor < 0 ? NULL : _fdopen(descriptor, mode);
}

FILE *open_file(const char *path, const char *mode)
{
    return open_with(path, *mode == 'r' ? _O_RDONLY : _O_WRONLY | _O_CREAT | _O_TRUNC, mode);
}

FILE *create_file(const char *path, int permissions G_GNUC_UNUSED)
{
    return open_with(path, _O_WRONLY | _O_CREAT | _O_EXCL, "wb");
}

bool seek_to(FILE *file, int64_t offset)
{
    return _fseeki64(file, offset, SEEK_SET) == 0;
}

FILE *open_scratch_file(void)
{
    char *path = g_strdup_printf("%s\\ibmmq-%08x", g_get_tmp_dir(), g_random_int());
    FILE *file = open_with(path, _O_RDWR | _O_CREAT | _O_EXCL | _O_TEMPORARY, "w+b");

    g_free(path);
    return file;
}

/* Backslashes count double only before a quote. */
static void append_quoted(GString *line, const char *word)
{
    g_string_append_c(line, '"');
    for (const char *at = word; *at; at++) {
        char after_backslashes = at[strspn(at, "\\")];

        if (after_backslashes == '"' || after_backslashes == '\0') {
            g_string_append_c(line, '\\');
        }
        g_string_append_c(line, *at);
    }
    g_string_append(line, "\" ");
}

/* GLib would need a helper program for this, and would hand over descriptors of its own runtime. */
bool start_child(child_t *child, const char *const *argv, FILE *errors)
{
    STARTUPINFOW start = {.cb = sizeof start, .dwFlags = STARTF_USESTDHANDLES};
    PROCESS_INFORMATION process = {0};
    GString *line = g_string_new(NULL);
    HANDLE reader;

    if (!CreatePipe(&reader, &start.hStdOutput, NULL, 0)) {
        return false;
    }
    for (; *argv; argv++) {
        append_quoted(line, *argv);
    }
    wchar_t *command = wide(line->str);

    start.hStdError = (HANDLE)_get_osfhandle(_fileno(errors));
    SetHandleInformation(start.hStdError, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
    SetHandleInformation(start.hStdOutput, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
    bool started = CreateProcessW(NULL, command, NULL, NULL, TRUE, 0, NULL, NULL, &start, &process);

    CloseHandle(start.hStdOutput);
    CloseHandle(process.hThread);
    *child =
        (child_t){process.hProcess, _fdopen(_open_osfhandle((intptr_t)reader, _O_RDONLY), "rb")};
    g_free(command);
    g_string_free(line, TRUE);
    return started;
}

bool end_child(child_t *child)
{
    DWORD status = 1;

    fclose(child->output);
    WaitForSingleObject(child->id, INFINITE);
    GetExitCodeProcess(child->id, &status);
    CloseHandle(child->id);
    return status == 0;
}

/* The installer does not put Wireshark on the PATH. */
char *find_tshark(void)
{
    char *path = g_find_program_in_path("tshark");
    const char *programs = g_getenv("ProgramFiles");

    return path ? path
                : g_build_filename(programs ? programs : "", "Wireshark", "tshark.exe", NULL);
}

#else

#include <sys/wait.h>
#include <unistd.h>

#define TSHARK_OF_MACOS "/Applications/Wireshark.app/Contents/MacOS/tshark"

char **platform_start(char **argv)
{
    setlocale(LC_CTYPE, "");
    signal(SIGPIPE, SIG_IGN); /* so that a closed pipe is reported like a full disk */
    return g_strdupv(argv);
}

bool is_terminal(FILE *file)
{
    return isatty(fileno(file));
}

bool is_same_file(const char *left, const char *right)
{
    GStatBuf a;
    GStatBuf b;

    return g_stat(left, &a) == 0 && g_stat(right, &b) == 0 && S_ISREG(a.st_mode) &&
           a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

FILE *open_file(const char *path, const char *mode)
{
    return fopen(path, mode);
}

static FILE *as_stream(int descriptor)
{
    return descriptor < 0 ? NULL : fdopen(descriptor, "wb");
}

FILE *create_file(const char *path, int permissions)
{
    return as_stream(open(path, O_WRONLY | O_CREAT | O_EXCL, permissions));
}

bool seek_to(FILE *file, int64_t offset)
{
    return fseeko(file, offset, SEEK_SET) == 0;
}

/* tmpfile() would ignore TMPDIR, and a large capture may not fit into /tmp. */
FILE *open_scratch_file(void)
{
    char *path;
    int descriptor = g_file_open_tmp("ibmmq-XXXXXX", &path, NULL);

    if (descriptor < 0) {
        return NULL;
    }
    g_unlink(path);
    g_free(path);
    return fdopen(descriptor, "w+b");
}

bool start_child(child_t *child, const char *const *argv, FILE *errors)
{
    int output;
    bool started = g_spawn_async_with_pipes_and_fds(
        NULL, argv, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL, -1, -1,
        fileno(errors), NULL, NULL, 0, &child->id, NULL, &output, NULL, NULL);

    child->output = started ? fdopen(output, "rb") : NULL;
    return child->output != NULL;
}

bool end_child(child_t *child)
{
    int status;

    fclose(child->output);
    return waitpid(child->id, &status, 0) == child->id && status == 0;
}

char *find_tshark(void)
{
    char *path = g_find_program_in_path("tshark");

    return path ? path
                : g_strdup(g_file_test(TSHARK_OF_MACOS, G_FILE_TEST_EXISTS) ? TSHARK_OF_MACOS
                                                                            : "tshark");
}

#endif

#ifdef O_TMPFILE

FILE *open_nameless_file(const char *folder, int permissions)
{
    return g_file_test("/proc/self/fd", G_FILE_TEST_IS_DIR)
               ? as_stream(open(folder, O_TMPFILE | O_WRONLY, permissions))
               : NULL;
}

bool give_name(FILE *nameless, const char *path)
{
    char source[sizeof "/proc/self/fd/2147483647"];

    g_snprintf(source, sizeof source, "/proc/self/fd/%d", fileno(nameless));
    return linkat(AT_FDCWD, source, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
}

#else

FILE *open_nameless_file(const char *folder G_GNUC_UNUSED, int permissions G_GNUC_UNUSED)
{
    return NULL;
}

bool give_name(FILE *nameless G_GNUC_UNUSED, const char *path G_GNUC_UNUSED)
{
    return false;
}

#endif
