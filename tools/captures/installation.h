/* For mqreport --version: which tshark there is, and whether it loads the plugin.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef TOOL_INSTALLATION_H
#define TOOL_INSTALLATION_H

#include "tools/support/command.h"

void describe_installation(const arguments_t *arguments);

#endif
