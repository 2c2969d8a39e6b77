/* Keeps the sightings.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "analysis/sighting.h"

#include "analysis/unit.h"
#include "common/identify.h"

mq_store_t mq_sightings = {.record_size = sizeof(mq_sighting_t)};

bool mq_took_effect(const mq_sighting_t *seen)
{
    const mq_call_t *call = mq_call(seen->call);

    return !mq_was_refused(call) && (call->mqi == MQ_MQI_MQGET || !mq_was_backed_out(call));
}

/* The factors are random, so a capture cannot be made to collide. */
unsigned mq_hash_id(const void *id)
{
    static uint64_t factors[MQ_ID_SIZE / MQ_WORD];
    uint64_t hash = 0;

    for (size_t i = 0; factors[G_N_ELEMENTS(factors) - 1] == 0; i++) {
        factors[i] = (uint64_t)g_random_int() << 32 | g_random_int() | 1;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(factors); i++) {
        hash += factors[i] * (uint32_t)mq_load_int32((const uint8_t *)id + i * MQ_WORD, true);
    }
    return (unsigned)(hash >> 32);
}

gboolean mq_same_id(const void *left, const void *right)
{
    return memcmp(left, right, MQ_ID_SIZE) == 0;
}
