/* Tells a message that is seen again, on another part of its way, from another message.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef TOOL_REPEATS_H
#define TOOL_REPEATS_H

#include <glib.h>

#include "tools/captures/record.h"

GHashTable *repeats_new(void);

/* What tells the message from those with other ids, for g_free; NULL if it has no MsgId. */
char *identity_of(record_t message);

/* Notes the message, and returns whether it is one that has not been written yet. */
bool is_new_message(GHashTable *repeats, record_t message, const uint8_t *body, size_t size);

bool was_written(GHashTable *repeats, const char *identity);

#endif
