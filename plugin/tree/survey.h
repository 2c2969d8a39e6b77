/* While a capture is being redacted, the dissection notes what each byte was read as. Otherwise a
 * PDU has no survey, and these functions do nothing.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_SURVEY_H
#define MQ_SURVEY_H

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

typedef struct mq_survey {
    wmem_array_t *uses;
    mq_bytes_t plain; /* the segment when it is expanded */
    mq_packing_t packing;

    const void *run; /* of parts, that the PDU adds to or shows */
    mq_bytes_t part;
    int part_offset;
    mq_bytes_t joined;
} mq_survey_t;

/* Starts a survey in the PDU, which then wants every field. */
void mq_start_survey(mq_pdu_t *pdu);

/* Surveys are taken on the first pass if this is set. */
extern bool mq_takes_surveys;

void mq_add_use(mq_use_t use);

static inline void mq_note_use(mq_span_t span, const header_field_info *info)
{
    if (span.pdu->survey) {
        mq_add_use((mq_use_t){span, info, false});
    }
}

static inline void mq_note_private(mq_span_t span, bool is_text)
{
    if (span.pdu->survey) {
        mq_add_use((mq_use_t){span, NULL, is_text});
    }
}

#endif
