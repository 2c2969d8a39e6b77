/* Of the messages with the same ids there are as many as were seen at the place that saw most, and
 * at least one for each body that was put. Only digests and counts are kept.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "tools/pcap2mq/repeats.h"

#include <string.h>

#define DIGEST_SIZE 32

typedef struct {
    uint8_t digest[DIGEST_SIZE];
    unsigned count;
} counter_t;

static unsigned hash_counter(const void *counter)
{
    unsigned hash;

    memcpy(&hash, counter, sizeof hash);
    return hash;
}

static gboolean same_counter(const void *left, const void *right)
{
    return memcmp(left, right, DIGEST_SIZE) == 0;
}

GHashTable *repeats_new(void)
{
    return g_hash_table_new_full(hash_counter, same_counter, g_free, NULL);
}

/* The count for messages with these ids at that place with that body; "" stands for any. */
static unsigned *count_of(GHashTable *repeats, const char *identity, const char *place,
                          const char *body)
{
    GChecksum *checksum = g_checksum_new(G_CHECKSUM_SHA256);
    const char *parts[] = {identity, place, body};
    counter_t wanted = {0};

    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        g_checksum_update(checksum, (const uint8_t *)parts[i], (gssize)strlen(parts[i]) + 1);
    }
    g_checksum_get_digest(checksum, wanted.digest, &(gsize){DIGEST_SIZE});
    g_checksum_free(checksum);
    if (!g_hash_table_contains(repeats, &wanted)) {
        g_hash_table_add(repeats, g_memdup2(&wanted, sizeof wanted));
    }
    return &((counter_t *)g_hash_table_lookup(repeats, &wanted))->count;
}

static const char *text_or(record_t object, const char *key, const char *otherwise)
{
    return text_in(object, key) ? text_in(object, key) : otherwise;
}

/* A descriptor of version 1 has the place of a message that is in no group. */
char *identity_of(record_t message)
{
    record_t md = member_of(message, "md");
    const char *id = text_or(md, "MsgId", "");
    const char *group = text_or(md, "GroupId", "");

    return number_in(message, "has_ids") && id[strspn(id, "0")]
               ? g_strjoin(" ", id, text_or(md, "CorrelId", ""), text_or(md, "MsgType", ""),
                           group + strspn(group, "0"), text_or(md, "MsgSeqNumber", "1"),
                           text_or(md, "Offset", "0"), NULL)
               : NULL;
}

bool is_new_message(GHashTable *repeats, record_t message, const uint8_t *body, size_t size)
{
    char *identity = identity_of(message);

    if (identity == NULL) {
        return true;
    }
    char *place = g_strjoin("\n", text_in(message, "is_put"), text_in(message, "mqi") ? "call" : "",
                            text_or(message, "qmgr", ""), text_or(message, "queue", ""), NULL);
    char *content = g_compute_checksum_for_data(G_CHECKSUM_SHA256, body, size);
    unsigned *written = count_of(repeats, identity, "", "");
    unsigned *seen_here = count_of(repeats, identity, place, "");
    unsigned *is_expected_again = count_of(repeats, identity, place, content);
    bool is_new_body = (*count_of(repeats, identity, "", content))++ == 0;

    *seen_here += !*is_expected_again;
    *is_expected_again = (unsigned)number_in(message, "may_come_again");
    bool is_new = *seen_here > *written || (number_in(message, "is_put") && is_new_body);

    *written += is_new;
    g_free(content);
    g_free(place);
    g_free(identity);
    return is_new;
}

bool was_written(GHashTable *repeats, const char *identity)
{
    return identity && *count_of(repeats, identity, "", "") > 0;
}
