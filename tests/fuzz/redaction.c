/* With channel.c: the connection is also redacted, with pseudonyms.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "harness.h"

#include "redaction/plan.h"

#include <epan/stat_tap_ui.h>

int LLVMFuzzerInitialize(int *argc, char ***argv);

int LLVMFuzzerInitialize(int *argc _U_, char ***argv _U_)
{
    fuzz_pdu("data", (const uint8_t *)"", 0);
    mq_register_redaction();
    g_assert_true(process_stat_cmd_arg("ibmmq,redact,names"));
    start_requested_stats();
    return 0;
}
