/* The plain preferences. The tables are registered by the code that reads them.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_PREFERENCES_H
#define MQ_PREFERENCES_H

#include "compat.h"

#include <epan/prefs.h>

typedef enum { MQ_CHOICE_INFER, MQ_CHOICE_FIRST, MQ_CHOICE_SECOND } mq_choice_t;

typedef enum {
#define FINDING(kind, ...) MQ_FINDING_##kind,
#include "fields/findings.def"
#undef FINDING
    MQ_FINDING_KINDS
} mq_finding_kind_t;

typedef struct {
    mq_preference_bool show_secrets;
    mq_preference_bool stock_fields;
    mq_preference_bool repair_tcp;
    unsigned default_ccsid;
    int exit_byte_order;    /* mq_choice_t: big-endian, little-endian */
    int exit_pointer_width; /* mq_choice_t: 32, 64 */
    int psxp_field_order;   /* mq_choice_t: header file, manual */
    unsigned thresholds[MQ_FINDING_KINDS];

    /* These are no preferences of the user's. Reports set them. */
    bool keeps_put_replies;
    bool keeps_names; /* of open connections, when tshark -M resets its session */
} mq_preferences_t;

extern mq_preferences_t mq_preferences;

module_t *mq_register_preferences(int protocol, void (*on_change)(void));

#endif
