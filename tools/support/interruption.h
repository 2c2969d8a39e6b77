/* Leaves no child process and no temporary file behind, however the user ends the program.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef TOOL_INTERRUPTION_H
#define TOOL_INTERRUPTION_H

#include "tools/support/platform.h"

void watch_for_interruption(void);
void clean_up_before_exit(void);

/* The first signal calls this function, in its own thread, and only the second ends the program. */
void divert_interruption(void (*handle)(void));

/* The functions of platform.h, for a child that is killed if the program is interrupted. */
bool start_watched_child(child_t *child, const char *const *argv, FILE *errors, GError **error);
bool end_watched_child(child_t *child);

/* Creates a file that is removed at the exit, unless it has been renamed by then. */
FILE *create_temporary(const char *path, int permissions);

/* A file for reading and writing that does not outlast the program. Where the system allows, it has
 * no name. A child can open it by the path, which is for g_free and may be NULL if not wanted. */
FILE *open_scratch_file(char **path);

#endif
