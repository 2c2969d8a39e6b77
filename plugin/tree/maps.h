/* Maps that last as long as the capture file.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_MAPS_H
#define MQ_MAPS_H

#include <epan/wmem_scopes.h>

/* The keys are numbers or addresses. */
static inline wmem_map_t *mq_new_number_map(void)
{
    return wmem_map_new(wmem_file_scope(), g_direct_hash, g_direct_equal);
}

/* Its hash is seeded at random, so a capture cannot choose names that collide. */
static inline wmem_map_t *mq_new_name_map(void)
{
    return wmem_map_new(wmem_file_scope(), wmem_str_hash, g_str_equal);
}

#endif
