/* Makes the safe copy of some bytes, from the map of how they were read.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_CLEANING_H
#define MQ_CLEANING_H

#include "message/message.h"
#include "tree/byte_map.h"

typedef enum {
    MQ_TALLY_BODIES,
    MQ_TALLY_VALUES,
    MQ_TALLY_TEXTS,
    MQ_TALLY_USERS,
    MQ_TALLY_SECRETS,
    MQ_TALLY_NAMES,
    MQ_TALLY_IDS,
    MQ_TALLY_UNREAD,
    MQ_TALLY_COMPRESSED,
    MQ_TALLIES
} mq_redaction_tally_t;

typedef struct {
    bool renames;
    GHashTable *kept; /* the filter name of each field that the user wants -> whether it was met */
    uint64_t tallies[MQ_TALLIES];
} mq_redaction_t;

/* The result is freed with g_free. The message may be NULL. */
uint8_t *mq_clean(mq_redaction_t *redaction, const mq_byte_map_t *byte_map,
                  const mq_message_t *message, mq_bytes_t bytes);

#endif
