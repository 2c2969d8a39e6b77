/* A change of configuration is two events: the object before it, and after it.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_CHANGES_H
#define MQ_CHANGES_H

#include "message/message.h"

/* For the second, the attributes that differ: "MAXDEPTH 5000 → 100". */
const char *mq_describe_change(const mq_message_t *message, bool lacks_parameters);

#endif
