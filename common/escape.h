/* Text from a capture must not steer a terminal, fake a line, or break XML.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_ESCAPE_H
#define MQ_ESCAPE_H

#include <stddef.h>

/* A copy for g_free, with escapes for such characters and for bytes that are not UTF-8. The first
 * function ends it with "..." after so many characters. */
char *mq_escape_start(const char *text, size_t most);
char *mq_escape(const char *text);

#endif
