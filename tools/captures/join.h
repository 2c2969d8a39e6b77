/* --join: several files are one capture.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef TOOL_JOIN_H
#define TOOL_JOIN_H

#include "tools/captures/source.h"
#include "tools/support/command.h"

/* Opens the one input, or with --join all of them. A joined source has no path at first. */
bool source_open_inputs(source_t *source, const arguments_t *arguments);

/* Gives it a path, for a run in two passes. This takes a temporary copy. Sets the error if it
 * fails. */
bool source_make_file(source_t *source);

/* Says on standard error how the files were joined. */
void tell_of_parts(const source_t *source);

/* Without --join, says that it exists if the inputs look like one rotated set. */
void suggest_joining(const arguments_t *arguments);

#endif
