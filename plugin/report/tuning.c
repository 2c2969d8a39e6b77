/* -z ibmmq,tune,WORD is for the commands. It switches off work whose results they do not read.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "common/tuning.h"
#include "preferences.h"
#include "report/listener.h"
#include "report/reports.h"

#include <wsutil/report_message.h>

/* TCP's analysis keeps about 500 bytes for each packet. The plugin follows the sequence numbers
 * itself, but TLS can decrypt only if TCP withholds the retransmitted packets. */
static void lighten_tcp(void)
{
    char settings[][sizeof "tcp.analyze_sequence_numbers:FALSE"] = {
        "tcp.analyze_sequence_numbers:FALSE", "tcp.calculate_timestamps:FALSE"};

    mq_preferences.has_no_keys = mq_has_setting("tls", "keylog_file", "");
    for (size_t i = 0; mq_preferences.has_no_keys && i < G_N_ELEMENTS(settings); i++) {
        char *error = NULL;

        prefs_set_pref(settings[i], &error);
        g_free(error);
    }
    mq_apply_preferences();
}

static mq_tap_started start(const char *argument, void *user_data _U_)
{
    if (strcmp(argument, MQ_TUNING_ONLY_PASS) == 0) {
        mq_preferences.is_only_pass = true;
    } else if (strcmp(argument, MQ_TUNING_LESS_TCP) == 0) {
        lighten_tcp();
    } else {
        report_failure("-z " MQ_TUNING_OPTION " is for the commands of ibmmq");
        MQ_FAIL_TAP();
    }
    MQ_TAP_STARTED();
}

void mq_register_tuning(void)
{
    mq_register_option(MQ_TUNING_OPTION, start);
}
