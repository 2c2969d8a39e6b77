/* How the tools speak to the user, on standard error.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_TERMINAL_H
#define MQ_TERMINAL_H

#include "tools/support/platform.h"

enum { EXIT_BAD_INPUT = 1, EXIT_CANNOT_RUN = 2 };

/* One line, after the program's name. File names and quoted input cannot steer the terminal. */
void complain(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* On a terminal, and not too often, says how far the work has come. */
void show_progress(const char *what, uint64_t bytes, unsigned count, const char *things);
void clear_progress(void);

#endif
