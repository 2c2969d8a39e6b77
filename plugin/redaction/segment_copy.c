/* Compresses the safe copy of a segment in the way that the original was compressed.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "redaction/segment_copy.h"

#include <string.h>

#include "codecs/compress.h"

/* Header compression XORs a structure with the one before, which here is that one's safe copy. */
static void take_difference(uint8_t *bytes, const mq_delta_t *delta)
{
    static GHashTable *previous_ones;

    previous_ones = previous_ones
                        ? previous_ones
                        : g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_bytes_unref);
    GBytes *own = g_bytes_new(bytes, (size_t)delta->length);
    GBytes *previous = g_hash_table_lookup(previous_ones, delta->series);
    size_t length = 0;
    const uint8_t *old = previous ? g_bytes_get_data(previous, &length) : NULL;

    for (size_t i = MQ_IDENTITY_SIZE; old && i < MIN(length, (size_t)delta->length); i++) {
        bytes[i] ^= old[i];
    }
    g_hash_table_insert(previous_ones, (void *)delta->series, own);
}

bool mq_repack(const mq_segment_copy_t *copy)
{
    const mq_packing_t *packing = &copy->packing;
    bool fits = true;

    for (int i = 0; i < packing->delta_count; i++) {
        if (packing->deltas[i].plain_offset + packing->deltas[i].length <= copy->plain_length) {
            take_difference(copy->plain + packing->deltas[i].plain_offset, &packing->deltas[i]);
        }
    }
    for (int i = 0; i < packing->stretch_count; i++) {
        const mq_stretch_t *stretch = &packing->stretches[i];
        int offset = MIN(stretch->plain_offset, copy->plain_length);
        mq_bytes_t plain = {copy->plain + offset,
                            MIN(stretch->plain_length, copy->plain_length - offset)};
        uint8_t *room = copy->wire + stretch->wire_offset;

        if (stretch->wire_length > 0 && stretch->is_compressed) {
            fits &= mq_compress_into(room, stretch->wire_length, plain, stretch->technique);
        } else if (stretch->wire_length > 0) {
            memcpy(room, plain.data, (size_t)plain.length);
        }
    }
    return fits;
}
