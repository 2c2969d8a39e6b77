/* Converts times.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "capture/clock.h"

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

/* Whole numbers are printed, because Wireshark's window has the user's decimal mark. */
const char *mq_duration_text(wmem_allocator_t *pool, int64_t nanoseconds)
{
    bool is_short = nanoseconds < MQ_NS_PER_SECOND;
    int64_t twentieths = nanoseconds / (MQ_NS_PER_SECOND / 20 / (is_short ? MQ_MS_PER_SECOND : 1));
    int64_t tenths = (twentieths + 1) / 2;

    return wmem_strdup_printf(pool, "%" PRId64 ".%d %s", tenths / 10, (int)(tenths % 10),
                              is_short ? "ms" : "s");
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
