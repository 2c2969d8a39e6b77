/* Converts times.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "tree/clock.h"

#include "common/calendar.h"

nstime_t mq_time_from(int64_t count, int64_t per_second)
{
    return (nstime_t){(time_t)(count / per_second),
                      (int)(count % per_second * (MQ_NS_PER_SECOND / per_second))};
}

uint64_t mq_frame_time(const packet_info *pinfo)
{
    return mq_nanoseconds(pinfo->abs_ts);
}

nstime_t mq_time_between(uint64_t earlier, uint64_t later)
{
    return mq_time_from((int64_t)(later - earlier), MQ_NS_PER_SECOND);
}

bool mq_parse_time(const char *text, nstime_t *time)
{
    mq_moment_t moment;

    if (!mq_parse_calendar(text, &moment)) {
        return false;
    }
    *time = (nstime_t){(time_t)moment.seconds, moment.nanoseconds};
    return true;
}
