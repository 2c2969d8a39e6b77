/* Handles are reused, so one is forgotten if its close and a new open may both have been lost.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "channel/calls/handles.h"

static mq_handle_t *find_handle(const mq_segment_t *segment, int32_t hobj)
{
    const mq_conversation_t *conversation = segment->conversation;

    return conversation ? wmem_map_lookup(conversation->handles, GINT_TO_POINTER(hobj)) : NULL;
}

static mq_handle_t *find_or_add(const mq_segment_t *segment, int32_t hobj)
{
    mq_handle_t *handle = find_handle(segment, hobj);

    if (handle == NULL && segment->conversation) {
        handle = wmem_new0(wmem_file_scope(), mq_handle_t);
        wmem_map_insert(segment->conversation->handles, GINT_TO_POINTER(hobj), handle);
    }
    return handle;
}

mq_handle_t *mq_handle_of(const mq_segment_t *segment)
{
    return find_or_add(segment, segment->hobj);
}

void mq_use_handle(mq_segment_t *segment)
{
    mq_handle_t *handle =
        segment->traits & MQ_USES_HANDLE ? find_handle(segment, segment->hobj) : NULL;

    if (handle && handle->context != MQ_NONE && !handle->is_closing &&
        !mq_may_have_missed_call(handle->losses, segment->connection->losses)) {
        segment->record->context = handle->context;
    }
}

static void set_context(const mq_segment_t *segment, mq_handle_t *handle)
{
    handle->context = segment->record->context;
    handle->losses = segment->connection->losses;
    handle->is_closing = false;
}

void mq_bind_handle(const mq_segment_t *segment, int32_t hobj)
{
    mq_handle_t *handle = find_or_add(segment, hobj);

    if (handle) {
        handle->get = handle->last_request = MQ_NONE;
        set_context(segment, handle);
    }
}

void mq_begin_closing(const mq_segment_t *segment)
{
    mq_handle_t *handle = find_handle(segment, segment->hobj);

    if (handle) {
        handle->is_closing = true;
    }
}

void mq_end_closing(const mq_segment_t *segment, int32_t hobj, bool closed)
{
    mq_handle_t *handle = find_handle(segment, hobj);

    if (handle && closed) {
        wmem_map_remove(segment->conversation->handles, GINT_TO_POINTER(hobj));
        wmem_free(wmem_file_scope(), handle);
    } else if (handle) {
        handle->is_closing = false;
    }
}

void mq_learn_resolved(mq_segment_t *segment, const char *queue, const char *qmgr)
{
    const mq_context_t *known = mq_context_of(segment);
    mq_context_t names = {.queue = known->queue || known->destinations ? "" : queue,
                          .qmgr = known->qmgr ? "" : qmgr};

    if (segment->conversation && (*names.queue || *names.qmgr)) {
        mq_learn(segment, MQ_FOR_SEGMENT, names);
        if (segment->hobj > 0) {
            set_context(segment, mq_handle_of(segment));
        }
    }
}
