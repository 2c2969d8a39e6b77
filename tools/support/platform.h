/* All that differs between Windows and other systems.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef TOOL_PLATFORM_H
#define TOOL_PLATFORM_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include <glib.h>

enum { EXIT_SOMETHING_WRONG = 1, EXIT_CANNOT_RUN = 2 };

/* On Windows the program is a DLL, which tools/windows/launcher.c loads. */
#ifdef _WIN32
#define ENTRY_POINT ibmmq_main
__declspec(dllexport) int ibmmq_main(int argc, char **argv);
#else
#define ENTRY_POINT main
#endif

/* Makes the standard streams binary, and returns the words of the command line. */
char **platform_start(char **argv);

/* The function will be called in a thread of its own. */
void on_interruption(void (*handle)(void));

bool is_terminal(FILE *file);

/* The columns of the terminal on standard output; 0 if it is none. */
int terminal_width(void);

/* Whether this errno of a write means that the reader has gone. */
bool is_closed_pipe(int error);

/* A text for g_free that only this regular file has; NULL for anything else. A NULL path asks for
 * the file of the stream. */
char *identity_of_file(const char *path, FILE *stream);

/* Opened by this program's own C runtime, which on Windows need not be GLib's. */
FILE *open_file(const char *path, const char *mode);
bool seek_to(FILE *file, int64_t offset);

/* Creates a file for reading and writing, which must not exist yet. */
FILE *create_file(const char *path, int permissions);

/* Lets only its owner read it, where the folder does not see to that. */
bool keep_private(FILE *file);

/* Removes the name of an open file if it can, and returns a path that still leads to it. */
char *drop_name(FILE *file, const char *path);

/* A file without a name in that folder, which can be given one; NULL where the system has none. */
FILE *open_nameless_file(const char *folder, int permissions);
bool give_name(FILE *nameless, const char *path);

typedef struct {
    GPid id;
    FILE *output;
    FILE *input; /* which the caller closes */
    bool wants_input;
} child_t;

/* Runs a program with its standard output in a pipe, and its standard error in a file. One that
 * wants input gets a pipe for that too, and does not get the terminal's Ctrl-C. */
bool start_child(child_t *child, const char *const *argv, FILE *errors, GError **error);

/* Closes the pipe, and returns whether the program succeeded. */
bool end_child(child_t *child);
void kill_child(const child_t *child);

/* The path of tshark, for g_free. */
char *find_tshark(void);

/* The word as this system's shell needs it, for g_free. */
char *shell_word(const char *word);

#endif
