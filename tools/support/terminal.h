/* How the commands speak to the user, on standard error.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef TOOL_TERMINAL_H
#define TOOL_TERMINAL_H

#include "tools/support/platform.h"

/* One line, after the program's name. File names and quoted input cannot steer the terminal. */
void complain(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* On a terminal, and not too often, says how far the work has come. */
void show_progress(const char *format, ...) G_GNUC_PRINTF(1, 2);
void clear_progress(void);

#endif
