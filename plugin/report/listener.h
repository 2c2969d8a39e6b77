/* The listener of a -z option, and its filter.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_LISTENER_H
#define MQ_LISTENER_H

#include "compat.h"

#include <epan/tap.h>

void mq_register_option(const char *name,
                        mq_tap_started (*start)(const char *argument, void *unused));

/* What follows the name of a -z option. */
const char *mq_filter_of(const char *option, const char *argument);

/* Starts the listener of a -z option. Reports a failure. */
bool mq_listen(const char *tap, const char *option, const char *filter, void *listener,
               tap_packet_cb on_event, tap_draw_cb on_end);

#endif
