/* -z ibmmq,messages[,FILTER]: one JSON object for each message, written as it comes.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include <stdio.h>
#include <string.h>

#include "compat.h"

#include <epan/stat_tap_ui.h>
#include <wsutil/report_message.h>

#include "report/json_message.h"
#include "report/reports.h"

#define OPTION "ibmmq,messages"
#define C1_LEAD 0xC2
#define C1_END 0xA0
#define DELETE 0x7F

/* JSON allows DEL and the C1 controls in a string, but terminals obey some of them. */
static void print_line(const GString *json)
{
    const uint8_t *start = (const uint8_t *)json->str;
    const uint8_t *at = start;

    for (; *at; at++) {
        bool c1_control = at[0] == C1_LEAD && at[1] < C1_END;

        if (c1_control || *at == DELETE) {
            fwrite(start, 1, (size_t)(at - start), stdout);
            at += c1_control;
            printf("\\u%04x", *at);
            start = at + 1;
        }
    }
    fwrite(start, 1, (size_t)(at - start), stdout);
    fflush(stdout);
}

static tap_packet_status print_message(void *tap_data _U_, packet_info *pinfo _U_,
                                       epan_dissect_t *edt _U_, const void *record,
                                       tap_flags_t flags _U_)
{
    const mq_event_t *event = record;

    if (event->message) {
        json_dumper json = {.output_string = g_string_new(NULL)};

        mq_dump_message(&json, event);
        json_dumper_finish(&json);
        print_line(json.output_string);
        g_string_free(json.output_string, TRUE);
    }
    return TAP_PACKET_DONT_REDRAW;
}

static mq_tap_started start(const char *argument, void *user_data _U_)
{
    static char listener;
    const char *filter = argument + strlen(OPTION);
    GString *error = register_tap_listener(MQ_TAP, &listener, filter + (*filter == ','),
                                           TL_REQUIRES_NOTHING, NULL, print_message, NULL, NULL);

    if (error) {
        report_failure("-z " OPTION ": %s", error->str);
        g_string_free(error, TRUE);
        MQ_FAIL_TAP();
    }
    MQ_TAP_STARTED();
}

void mq_register_json_lines(void)
{
    static stat_tap_ui option = {REGISTER_STAT_GROUP_GENERIC, NULL, OPTION, start, 0, NULL};

    register_stat_tap_ui(&option, NULL);
}
