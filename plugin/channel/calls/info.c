/* Tells a segment's story: the call, the object, the message, and for a failure who made it.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "channel/calls/info.h"

#include "message/summary.h"
#include "tree/clock.h"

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
    if (event->answered != MQ_NONE) {
        nstime_t taken = mq_time_between(mq_call(event->answered)->time, event->pdu->time);

        mq_say(line, ", after ", wmem_strdup_printf(line->pool, "%.3f s", nstime_to_sec(&taken)));
    }
}

static void say_outcome(mq_line_t *line, const mq_event_t *event)
{
    mq_outcome_t outcome = event->outcome;
    bool failed = outcome.compcode == MQCC_FAILED;

    if (outcome.kind == MQ_BY_STATUS) {
        mq_say(line, " ", mq_outcome_text(line->pool, outcome));
    } else if (failed || (outcome.kind == MQ_BY_REASON && outcome.code != MQRC_NONE)) {
        mq_say(line, failed ? " failed: " : ", warning: ", mq_outcome_text(line->pool, outcome));
    }
    mq_say(line, ", ", outcome.inferred ? "inferred" : NULL);
    if (mq_is_failure(outcome)) {
        say_culprit(line, event);
    }
}

static void say_objects(mq_line_t *line, const mq_context_t *context)
{
    if (context->destinations == NULL) {
        mq_say(line, " ", mq_object_of(context));
        return;
    }
    const char **queues = mq_objects_of(line->pool, context);

    for (const char **queue = queues; *queue; queue++) {
        mq_say(line, queue == queues ? " " : "+", *queue);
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
    say_objects(&line, event->context);
    mq_say(&line, " ", segment->detail);
    if (event->message) {
        mq_say_message(&line, event->message);
    }
    say_outcome(&line, event);
    mq_say(&line, " ", segment->is_part ? "[part]" : NULL);
    mq_line_end(&line, root);
}
