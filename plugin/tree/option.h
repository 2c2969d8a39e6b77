/* The plugin's -z options.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_OPTION_H
#define MQ_OPTION_H

#include "compat.h"

void mq_register_option(const char *name,
                        mq_tap_started (*start)(const char *argument, void *unused));

#endif
