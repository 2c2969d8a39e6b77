/* All that differs between Windows and other systems.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_PLATFORM_H
#define MQ_PLATFORM_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include <glib.h>

/* Makes the standard streams binary, and returns the arguments for g_option_context_parse_strv. */
char **platform_start(char **argv);

bool is_terminal(FILE *file);

/* Whether two paths lead to one regular file. */
bool is_same_file(const char *left, const char *right);

/* Opened by this program's own C runtime, which on Windows need not be GLib's. */
FILE *open_file(const char *path, const char *mode);

bool seek_to(FILE *file, int64_t offset);

/* A file for reading and writing, which is gone when it is closed; NULL if there is none. */
FILE *open_scratch_file(void);

/* A file without a name in that folder, which can be given one; NULL where the system has none. */
FILE *open_nameless_file(const char *folder, int permissions);
bool give_name(FILE *nameless, const char *path);

/* Creates a file that must not exist yet. */
FILE *create_file(const char *path, int permissions);

typedef struct {
    GPid id;
    FILE *output;
} child_t;

/* Runs a program with its standard output in a pipe, and its standard error in a file. */
bool start_child(child_t *child, const char *const *argv, FILE *errors);

/* Closes the pipe, and returns whether the program succeeded. */
bool end_child(child_t *child);

/* The path of tshark, for g_free. */
char *find_tshark(void);

#endif
