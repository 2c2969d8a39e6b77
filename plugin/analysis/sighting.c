/* Keeps the sightings.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "analysis/sighting.h"

#include "analysis/unit.h"
#include "common/identify.h"

/* The number that stands for an id which is being looked for. */
#define SOUGHT UINT32_MAX

mq_store_t mq_sightings = {.record_size = sizeof(mq_sighting_t)};

static mq_store_t ties = {.record_size = sizeof(mq_ties_t)};

/* Numbers of sightings, one for each MsgId. A set of numbers takes half the memory of a map. */
static GHashTable *latest;
static const uint8_t *sought_id;

const mq_ties_t *mq_ties(const mq_sighting_t *seen)
{
    return mq_stored(&ties, seen->ties);
}

mq_ties_t *mq_ties_to_fill(mq_sighting_t *seen)
{
    return mq_stored_to_fill(&ties, &seen->ties);
}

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

static const uint8_t *id_of(const void *number)
{
    return number == GUINT_TO_POINTER(SOUGHT) ? sought_id
                                              : mq_sighting(GPOINTER_TO_UINT(number))->msg_id;
}

static unsigned hash_sighting(const void *number)
{
    return mq_hash_id(id_of(number));
}

static gboolean same_message(const void *left, const void *right)
{
    return mq_same_id(id_of(left), id_of(right));
}

uint32_t mq_latest_with(const uint8_t *msg_id)
{
    sought_id = msg_id;
    return GPOINTER_TO_UINT(g_hash_table_lookup(latest, GUINT_TO_POINTER(SOUGHT)));
}

void mq_make_latest(uint32_t number)
{
    g_hash_table_add(latest, GUINT_TO_POINTER(number));
}

static void start_file(void)
{
    mq_store_reset(&mq_sightings);
    mq_store_reset(&ties);
    latest = g_hash_table_new(hash_sighting, same_message);
}

static void end_file(void)
{
    g_clear_pointer(&latest, g_hash_table_destroy);
}

void mq_register_sightings(void)
{
    register_init_routine(start_file);
    register_cleanup_routine(end_file);
}
