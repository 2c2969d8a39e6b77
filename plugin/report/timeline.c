/* Counts messages and failures, and finds the worst response time, in equal intervals.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "report/timeline.h"

#include "analysis/incident.h"
#include "analysis/sighting.h"

#define INTERVALS 60

typedef struct {
    uint64_t start;
    uint64_t width;
    struct {
        int64_t messages;
        int64_t failures;
        int64_t worst;
    } intervals[INTERVALS];
} timeline_t;

static timeline_t empty_timeline(void)
{
    timeline_t timeline = {.start = UINT64_MAX};
    uint64_t end = 0;

    for (uint32_t number = 1; number < mq_calls.count; number++) {
        const mq_call_t *call = mq_call(number);

        if (call->frame || call->reply_frame) {
            timeline.start = MIN(timeline.start, call->frame ? call->time : call->reply_time);
            end = MAX(end, MAX(call->time, call->reply_time));
        }
    }
    timeline.width = end >= timeline.start ? (end - timeline.start) / INTERVALS + 1 : 0;
    for (int i = 0; i < INTERVALS; i++) {
        timeline.intervals[i].worst = -1;
    }
    return timeline;
}

static size_t interval_of(const timeline_t *timeline, uint64_t time)
{
    return MIN((MAX(time, timeline->start) - timeline->start) / timeline->width, INTERVALS - 1);
}

void mq_write_timeline(mq_overview_t *overview)
{
    timeline_t timeline = empty_timeline();

    overview->start_section(overview, "timeline", NULL);
    if (timeline.width == 0) {
        return;
    }
    for (uint32_t number = 1; number < mq_sightings.count; number++) {
        timeline.intervals[interval_of(&timeline, mq_time_of(mq_sighting(number)))].messages++;
    }
    for (uint32_t number = 1; number < mq_incidents.count; number++) {
        const mq_incident_t *incident = mq_incident(number);

        timeline.intervals[interval_of(&timeline, incident->time)].failures +=
            incident->kind == MQ_FAILURE;
    }
    for (uint32_t number = 1; number < mq_calls.count; number++) {
        const mq_call_t *call = mq_call(number);
        int64_t *worst = &timeline.intervals[interval_of(&timeline, call->time)].worst;

        if (call->mqi != MQ_MQI_NONE && mq_is_timed(call) && call->wait_interval == 0) {
            *worst = MAX(*worst, (int64_t)(call->reply_time - call->time));
        }
    }
    for (size_t i = 0; i < INTERVALS; i++) {
        MQ_ADD_ROW(overview, MQ_SECONDS("time", timeline.start + i * timeline.width),
                   MQ_SECONDS("length", timeline.width),
                   MQ_NUMBER("messages", timeline.intervals[i].messages),
                   MQ_NUMBER("failures", timeline.intervals[i].failures),
                   MQ_SECONDS("worst", timeline.intervals[i].worst));
    }
}
