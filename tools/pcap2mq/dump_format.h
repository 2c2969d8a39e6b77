/* Messages as dmpmqmsg writes them.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef TOOL_DUMP_FORMAT_H
#define TOOL_DUMP_FORMAT_H

#include <glib.h>
#include <stdio.h>

#include "common/json_reader.h"

/* The loader takes only a file that starts with this. */
void write_banner(FILE *file);

/* The lines of a descriptor. A dead-letter header, if one is given, has the last word on the fields
 * that it shares. Returns NULL, or the name of a field whose text would break its line. */
const char *append_descriptor(GString *text, record_t md, record_t dlh);
void append_data(GString *text, const uint8_t *data, size_t size);

#endif
