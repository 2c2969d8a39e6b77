/* Makes the pool, and frees memory when a frame is done.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "capture/pool.h"

#include "preferences.h"

typedef struct {
    GDestroyNotify free_data;
    void *data;
} cleanup_t;

wmem_allocator_t *mq_capture_pool(void)
{
    static wmem_allocator_t *pool;

    return pool ? pool : (pool = wmem_allocator_new(WMEM_ALLOCATOR_BLOCK));
}

wmem_allocator_t *mq_pool_for_later_passes(const packet_info *pinfo)
{
    return mq_preferences.is_only_pass ? pinfo->pool : mq_capture_pool();
}

static mq_callback_bool clean_up(wmem_allocator_t *pool _U_, wmem_cb_event_t event _U_, void *data)
{
    const cleanup_t *cleanup = data;

    cleanup->free_data(cleanup->data);
    return false;
}

void mq_free_after_frame(const packet_info *pinfo, GDestroyNotify free_data, void *data)
{
    if (mq_preferences.is_only_pass && data) {
        wmem_register_callback(
            pinfo->pool, clean_up,
            wmem_memdup(pinfo->pool, &(cleanup_t){free_data, data}, sizeof(cleanup_t)));
    }
}

void mq_free_kept(void *memory)
{
    wmem_free(mq_capture_pool(), memory);
}
