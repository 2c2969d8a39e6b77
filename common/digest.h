/* A quick digest, to tell unequal bytes apart. It is no protection against someone who wants two
 * texts to collide.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_DIGEST_H
#define MQ_DIGEST_H

#include <stdint.h>
#include <string.h>

static inline uint64_t mq_mix(uint64_t digest, uint64_t word)
{
    digest = (digest ^ word) * UINT64_C(0x9E3779B97F4A7C15);
    return digest ^ digest >> 29;
}

static inline uint64_t mq_digest(uint64_t digest, const uint8_t *bytes, size_t size)
{
    uint64_t word;

    digest = mq_mix(digest, 1);
    for (; size >= sizeof word; bytes += sizeof word, size -= sizeof word) {
        memcpy(&word, bytes, sizeof word);
        digest = mq_mix(digest + 1, word);
    }
    for (word = 1; size > 0; size--) {
        word = word << 8 | *bytes++;
    }
    return mq_mix(digest, word);
}

#endif
