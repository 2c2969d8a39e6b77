/* A capture that is still being made: a pipe, or an interface. A signal ends it in order.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef TOOL_LIVE_H
#define TOOL_LIVE_H

#include "tools/captures/source.h"
#include "tools/support/command.h"

/* Without an interface, it reads the one input. Sets the error if it fails. */
bool source_open_live(source_t *source, const arguments_t *arguments, const char *device);

#endif
