/* The listener of a -z option, and its filter.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_LISTENER_H
#define MQ_LISTENER_H

#include <epan/packet.h>
#include <epan/tap.h>

/* What follows the name of a -z option. */
const char *mq_filter_of(const char *option, const char *argument);

/* Starts the listener of a -z option, whose filter follows the option's name. Reports a failure. */
bool mq_listen(const char *tap, const char *option, const char *argument, void *listener,
               tap_packet_cb on_event, tap_draw_cb on_end);

#endif
