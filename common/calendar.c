/* Parses dates and times.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "common/calendar.h"

#include <glib.h>

#define NS_PER_TENTH 100000000
#define SECONDS_PER_DAY 86400
#define JULIAN_DAY_OF_1970 719163
#define LAST_LEAP_SECOND 61

/* Reads a number of so many digits, after one separator at most. -1 if they are not there. */
static int take_number(const char **text, int digits)
{
    int number = 0;

    if (**text && !g_ascii_isdigit(**text)) {
        (*text)++;
    }
    for (; digits > 0; digits--, (*text)++) {
        if (!g_ascii_isdigit(**text)) {
            return -1;
        }
        number = number * 10 + (**text - '0');
    }
    return number;
}

static int take_fraction(const char *text)
{
    int nanoseconds = 0;

    text += *text == '.';
    for (int unit = NS_PER_TENTH; g_ascii_isdigit(*text); unit /= 10) {
        nanoseconds += unit * (*text++ - '0');
    }
    return nanoseconds;
}

bool mq_parse_calendar(const char *text, mq_moment_t *moment)
{
    int year = take_number(&text, 4);
    int month = take_number(&text, 2);
    int day = take_number(&text, 2);
    int hour = take_number(&text, 2);
    int minute = take_number(&text, 2);
    int second = take_number(&text, 2);
    GDate date;

    if ((year | month | day | hour | minute | second) < 0 || hour > 23 || minute > 59 ||
        second > LAST_LEAP_SECOND ||
        !g_date_valid_dmy((GDateDay)day, (GDateMonth)month, (GDateYear)year)) {
        return false;
    }
    g_date_clear(&date, 1);
    g_date_set_dmy(&date, (GDateDay)day, (GDateMonth)month, (GDateYear)year);
    int64_t days = (int64_t)g_date_get_julian(&date) - JULIAN_DAY_OF_1970;
    int seconds = (hour * 60 + minute) * 60 + second;

    *moment = (mq_moment_t){days * SECONDS_PER_DAY + seconds, take_fraction(text)};
    return true;
}

char *mq_calendar_text(int64_t seconds)
{
    GDateTime *moment = g_date_time_new_from_unix_utc(seconds);
    char *text = moment ? g_date_time_format(moment, "%Y-%m-%d %H:%M:%S") : g_strdup("?");

    g_clear_pointer(&moment, g_date_time_unref);
    return text;
}
