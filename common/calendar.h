/* Dates and times as MQ writes them. Free of epan, as mq2pcap uses it too.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_CALENDAR_H
#define MQ_CALENDAR_H

#include <stdbool.h>
#include <stdint.h>

#define MQ_NS_PER_MICROSECOND 1000

typedef struct {
    int64_t seconds; /* since 1970 */
    int nanoseconds;
} mq_moment_t;

/* Parses the digits YYYYMMDDHHMMSS and any fraction, in UTC, whatever stands between them. */
bool mq_parse_calendar(const char *text, mq_moment_t *moment);

/* As "2026-01-31 23:59:59", in UTC, for g_free. */
char *mq_calendar_text(int64_t seconds);

#endif
