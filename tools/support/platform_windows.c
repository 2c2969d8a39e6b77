/* Files and processes on Windows, with its wide names.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "tools/support/platform.h"

#ifdef _WIN32

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <locale.h>
#include <sys/stat.h>
#include <windows.h>

static void (*handle_interruption)(void);

static wchar_t *wide(const char *text)
{
    return (wchar_t *)g_utf8_to_utf16(text, -1, NULL, NULL, NULL);
}

static HANDLE handle_of(FILE *file)
{
    return (HANDLE)_get_osfhandle(_fileno(file));
}

char **platform_start(char **argv G_GNUC_UNUSED)
{
    setlocale(LC_CTYPE, "");
    SetConsoleOutputCP(CP_UTF8);
    _setmode(_fileno(stdin), _O_BINARY);
    _setmode(_fileno(stdout), _O_BINARY);
    return g_win32_get_command_line();
}

static BOOL WINAPI take_event(DWORD event G_GNUC_UNUSED)
{
    handle_interruption();
    return TRUE;
}

void on_interruption(void (*handle)(void))
{
    handle_interruption = handle;
    SetConsoleCtrlHandler(take_event, TRUE);
}

/* _isatty also says yes to NUL. */
bool is_terminal(FILE *file)
{
    DWORD mode;

    return GetConsoleMode(handle_of(file), &mode);
}

int terminal_width(void)
{
    CONSOLE_SCREEN_BUFFER_INFO screen;

    return GetConsoleScreenBufferInfo(handle_of(stdout), &screen) ? screen.dwSize.X : 0;
}

bool is_closed_pipe(int error)
{
    return error == EPIPE || error == EINVAL;
}

char *identity_of_file(const char *path, FILE *stream)
{
    wchar_t *name = path ? wide(path) : NULL;
    HANDLE file = path
                      ? CreateFileW(name, 0, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                                    NULL, OPEN_EXISTING, 0, NULL)
                      : handle_of(stream);
    BY_HANDLE_FILE_INFORMATION found;
    bool is_known = GetFileType(file) == FILE_TYPE_DISK && GetFileInformationByHandle(file, &found);

    if (path) {
        CloseHandle(file);
    }
    g_free(name);
    return is_known ? g_strdup_printf("%lx %lx %lx", found.dwVolumeSerialNumber,
                                      found.nFileIndexHigh, found.nFileIndexLow)
                    : NULL;
}

FILE *open_file(const char *path, const char *mode)
{
    wchar_t *name = wide(path);
    FILE *file = name ? _wfopen(name, *mode == 'r' ? L"rbN" : L"wbN") : NULL;

    g_free(name);
    return file;
}

bool seek_to(FILE *file, int64_t offset)
{
    return _fseeki64(file, offset, SEEK_SET) == 0;
}

/* Without FILE_SHARE_DELETE, which the C runtime does not offer, it could not be removed while it
 * is open. */
FILE *create_file(const char *path, int permissions G_GNUC_UNUSED)
{
    wchar_t *name = wide(path);
    HANDLE file = CreateFileW(name, GENERIC_READ | GENERIC_WRITE,
                              FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
                              CREATE_NEW, FILE_ATTRIBUTE_NORMAL, NULL);

    errno = GetLastError() == ERROR_PATH_NOT_FOUND ? ENOENT : EACCES;
    g_free(name);
    return file == INVALID_HANDLE_VALUE
               ? NULL
               : _fdopen(_open_osfhandle((intptr_t)file, _O_BINARY | _O_NOINHERIT), "w+b");
}

bool keep_private(FILE *file G_GNUC_UNUSED)
{
    return true;
}

char *drop_name(FILE *file G_GNUC_UNUSED, const char *path)
{
    return g_strdup(path);
}

FILE *open_nameless_file(const char *folder G_GNUC_UNUSED, int permissions G_GNUC_UNUSED)
{
    return NULL;
}

bool give_name(FILE *nameless G_GNUC_UNUSED, const char *path G_GNUC_UNUSED)
{
    return false;
}

/* Backslashes count double only before a quote. */
char *shell_word(const char *word)
{
    if (*word && !strpbrk(word, " \t\n\"")) {
        return g_strdup(word);
    }
    GString *quoted = g_string_new("\"");

    for (const char *at = word; *at; at++) {
        char after_backslashes = at[strspn(at, "\\")];

        if (after_backslashes == '"' || after_backslashes == '\0') {
            g_string_append_c(quoted, '\\');
        }
        g_string_append_c(quoted, *at);
    }
    return g_string_free(g_string_append(quoted, "\""), FALSE);
}

static wchar_t *command_line(const char *const *argv)
{
    GString *line = g_string_new(NULL);

    for (; *argv; argv++) {
        char *word = shell_word(*argv);

        g_string_append_printf(line, "%s ", word);
        g_free(word);
    }
    wchar_t *command = wide(line->str);

    g_string_free(line, TRUE);
    return command;
}

/* GLib would need a helper program for this, and would hand over descriptors of its own runtime. */
bool start_child(child_t *child, const char *const *argv, FILE *errors, GError **error)
{
    STARTUPINFOW start = {
        .cb = sizeof start, .dwFlags = STARTF_USESTDHANDLES, .hStdError = handle_of(errors)};
    PROCESS_INFORMATION process = {0};
    wchar_t *command = command_line(argv);
    HANDLE reader = NULL;
    HANDLE writer = NULL;
    bool started =
        CreatePipe(&reader, &start.hStdOutput, NULL, 0) &&
        SetHandleInformation(start.hStdError, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT) &&
        SetHandleInformation(start.hStdOutput, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT) &&
        (!child->wants_input ||
         (CreatePipe(&start.hStdInput, &writer, NULL, 0) &&
          SetHandleInformation(start.hStdInput, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT))) &&
        CreateProcessW(NULL, command, NULL, NULL, TRUE,
                       child->wants_input ? CREATE_NEW_PROCESS_GROUP : 0, NULL, NULL, &start,
                       &process);

    if (started) {
        child->id = process.hProcess;
        child->output = _fdopen(_open_osfhandle((intptr_t)reader, _O_RDONLY), "rb");
        child->input = writer ? _fdopen(_open_osfhandle((intptr_t)writer, _O_WRONLY), "wb") : NULL;
    } else {
        g_set_error(error, G_SPAWN_ERROR, G_SPAWN_ERROR_FAILED, "error %lu of Windows",
                    GetLastError());
        CloseHandle(reader);
        CloseHandle(writer);
    }
    SetHandleInformation(start.hStdError, HANDLE_FLAG_INHERIT, 0);
    CloseHandle(start.hStdOutput);
    CloseHandle(start.hStdInput);
    CloseHandle(process.hThread);
    g_free(command);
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

void kill_child(const child_t *child)
{
    TerminateProcess(child->id, EXIT_FAILURE);
    WaitForSingleObject(child->id, INFINITE);
}

/* The installer does not put Wireshark on the PATH. */
char *find_tshark(void)
{
    char *path = g_find_program_in_path("tshark");
    const char *programs = g_getenv("ProgramFiles");

    return path ? path
                : g_build_filename(programs ? programs : "", "Wireshark", "tshark.exe", NULL);
}

#endif
