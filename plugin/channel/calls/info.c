/* Tells a segment's story: the call, the object, the message, and for a failure who made it.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "channel/calls/info.h"

#include "channel/calls/outcome.h"
#include "message/summary.h"

static void say_type(mq_line_t *line, const mq_segment_t *segment)
{
    int32_t type = mq_int(&segment->tsh, MQTSH_Type);
    const char *name = segment->event.verb ? segment->event.verb : mq_name_of(MQTSH_Type, type);

    if (!mq_has(&segment->tsh, MQTSH_Type)) {
        mq_say(line, "", "Segment");
    } else if (name == NULL) {
        mq_say_number(line, "Segment of type ", type, "");
    } else {
        mq_say_own(line, name);
        if (segment->is_reply) {
            mq_say_own(line, " reply");
        }
    }
}

static void say_culprit(mq_line_t *line, const mq_event_t *event)
{
    mq_say(line, ", channel ", event->context->channel);
    mq_say(line, ", application ", event->context->appl);
    mq_say(line, ", user ", event->context->user);
    if (event->answers) {
        nstime_t taken;

        nstime_delta(&taken, &event->pdu->pinfo->abs_ts, &event->request_time);
        mq_say(line, ", after ", wmem_strdup_printf(line->pool, "%.3f s", nstime_to_sec(&taken)));
    }
}

void mq_sum_up(const mq_segment_t *segment, mq_span_t root)
{
    const mq_event_t *event = &segment->event;
    mq_line_t line;

    if (!mq_line_begin(&line, root.pdu)) {
        return;
    }
    say_type(&line, segment);
    mq_say(&line, " ", mq_object_of(event->context));
    mq_say(&line, " ", segment->detail);
    if (event->message) {
        mq_say_message(&line, event->message);
    }
    if (event->has_outcome && event->reason != MQRC_NONE) {
        mq_say_named(&line, event->compcode == MQCC_FAILED ? " failed: " : ", warning: ", MQ_reason,
                     event->reason);
    }
    if (mq_is_noteworthy_failure(event)) {
        say_culprit(&line, event);
    }
    mq_say(&line, " ", segment->is_part ? "[part]" : NULL);
    mq_say(&line, " ", segment->unexpanded ? "[compressed]" : NULL);
    mq_say(&line, " ", mq_is_cut(root) ? "[cut]" : NULL);
    mq_line_end(&line, root);
}
