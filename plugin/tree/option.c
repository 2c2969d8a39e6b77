/* Registers an option that only tshark has.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "tree/option.h"

#include <epan/stat_tap_ui.h>

void mq_register_option(const char *name,
                        mq_tap_started (*start)(const char *argument, void *unused))
{
    stat_tap_ui option = {REGISTER_STAT_GROUP_GENERIC, NULL, name, start, 0, NULL};

    register_stat_tap_ui(wmem_memdup(wmem_epan_scope(), &option, sizeof option), NULL);
}
