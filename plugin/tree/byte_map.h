/* While a capture is being redacted, each PDU has a map of which field each byte was read as.
 * Otherwise it has none. Ordinary fields of structures are shown without looking for one (show.c).
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_BYTE_MAP_H
#define MQ_BYTE_MAP_H

#include "tree/span.h"

typedef struct {
    mq_span_t span;
    const header_field_info *info; /* NULL for what is private, whatever field it lies in */
    bool is_text;
} mq_use_t;

/* A stretch of a segment, and where it lies when the segment is expanded. */
typedef struct {
    int wire_offset;
    int wire_length;
    int plain_offset;
    int plain_length;
    int technique;
    bool is_compressed;
} mq_stretch_t;

/* A structure that was sent as its difference from the previous one. */
typedef struct {
    int plain_offset;
    int length;
    const void *series;
} mq_delta_t;

#define MQ_MOST_STRETCHES 3
#define MQ_MOST_DELTAS 2

typedef struct {
    mq_stretch_t stretches[MQ_MOST_STRETCHES];
    mq_delta_t deltas[MQ_MOST_DELTAS];
    int stretch_count;
    int delta_count;
} mq_packing_t;

typedef struct mq_byte_map {
    wmem_array_t *uses;
    mq_bytes_t plain; /* the segment when it is expanded */
    mq_packing_t packing;

    const void *run; /* the parts of the long call that the PDU adds to or shows */
    mq_bytes_t part;
    int part_offset;
    mq_bytes_t joined;
} mq_byte_map_t;

static inline void mq_add_use(mq_use_t use)
{
    if (G_UNLIKELY(use.span.pdu->byte_map) && mq_captured(use.span) > 0) {
        wmem_array_append_one(use.span.pdu->byte_map->uses, use);
    }
}

static inline void mq_note_use(mq_span_t span, const header_field_info *info)
{
    mq_add_use((mq_use_t){span, info, info->type == FT_STRING});
}

static inline void mq_note_private(mq_span_t span, bool is_text)
{
    mq_add_use((mq_use_t){span, NULL, is_text});
}

#endif
