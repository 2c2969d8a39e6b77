/* IMS segments (LL, ZZ, data) and CICS program links (name, COMMAREA).
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "message/body/bridge.h"

#include <string.h>

#include "message/body/bridge_error.h"
#include "message/body/copybooks.h"
#include "message/body/records.h"
#include "message/descriptor.h"
#include "tree/expert.h"
#include "tree/show.h"

#define NAME_SIZE 8

static mq_struct_t segment_at(mq_span_t span)
{
    return mq_view(span, MQIMS, mq_place(MQIMS).size);
}

/* A reply may carry segments under any Format. */
static bool is_all_segments(mq_span_t rest)
{
    while (mq_left(rest) > 0) {
        mq_struct_t segment = segment_at(rest);
        int32_t length = mq_int(&segment, MQIMS_LL);

        if (length < segment.length || length > mq_left(rest)) {
            return false;
        }
        mq_take(&rest, length);
    }
    return true;
}

typedef struct {
    mq_message_t *message;
    bool is_first;
    const char *transaction; /* NULL in a reply */
} segments_t;

static const char *add_transaction_code(mq_span_t data)
{
    mq_span_t code = mq_first(data, NAME_SIZE);
    char *text = mq_span_text(code).text;

    text[strcspn(text, " ")] = '\0';
    if (*text) {
        mq_add_string(mq_first(code, (int)g_utf8_strlen(text, -1)), MQIMS_TranCode, text);
    }
    return text;
}

/* A copybook may start with LL and ZZ, with the transaction code, or after it. */
static void read_record(const segments_t *segments, mq_span_t whole, mq_span_t data)
{
    bool has_code = segments->is_first && segments->transaction;
    int code = has_code ? (int)g_utf8_strlen(segments->transaction, -1) : 0;
    mq_span_t places[] = {data, whole, mq_from(data, code + 1), mq_from(data, NAME_SIZE),
                          mq_from(data, NAME_SIZE + 1)};

    places[1].end = data.end;
    mq_dissect_record(segments->message, segments->transaction, places,
                      has_code ? G_N_ELEMENTS(places) : 2);
}

static bool read_segment(segments_t *segments, mq_span_t *rest)
{
    mq_struct_t segment = segment_at(*rest);
    int32_t length = mq_int(&segment, MQIMS_LL);
    bool valid = length >= segment.length && !mq_check_overrun(*rest, length);

    mq_show(&segment);
    if (!valid && (mq_is_whole(&segment) || mq_check_overrun(*rest, segment.length))) {
        int swapped = GUINT16_SWAP_LE_BE((uint16_t)length);

        mq_remark(&segment, MQIMS_LL, MQ_EXPERT_ims_segment, "LL is %d, not %d to %d%s", length,
                  segment.length, mq_left(*rest),
                  swapped >= segment.length && swapped <= mq_left(*rest)
                      ? wmem_strdup_printf(
                            rest->pdu->pool,
                            ". In the other byte order it is %d, which fits: check the Encoding",
                            swapped)
                      : "");
    }
    mq_span_t data = mq_rest(&segment);

    data = valid ? mq_first(data, length - segment.length) : data;
    if (segments->is_first && !mq_check_ims_text(segments->message, data) &&
        mq_message_type(segments->message) != MQMT_REPLY) {
        segments->transaction = add_transaction_code(data);
    }
    if (mq_wants(data, MQIMS_Data)) {
        mq_add_string(data, MQIMS_Data, mq_span_text(data).text);
    }
    if (mq_has_copybooks() && segments->message->bridge_error == NULL) {
        read_record(segments, segment.span, data);
    }
    rest->offset = data.end;
    mq_end_subtree(segment.span, *rest);
    return valid;
}

static void read_segments(mq_message_t *message, mq_span_t rest)
{
    segments_t segments = {message, true, NULL};

    while (mq_captured(rest) > 0 && mq_within_limit(rest, MQ_LIMIT_RECORDS) &&
           read_segment(&segments, &rest)) {
        segments.is_first = false;
    }
}

static void read_program_link(mq_message_t *message, mq_span_t body)
{
    mq_span_t name = mq_take(&body, NAME_SIZE);

    mq_add_text(name, MQCICS_Program);
    mq_add_if_any(body, MQCICS_Commarea);
    if (mq_has_copybooks()) {
        mq_dissect_record(message, mq_span_text(name).text, &body, 1);
    }
}

/* An error reply has a message in place of the program name. */
static bool is_program_link(const mq_struct_t *cih, mq_span_t body)
{
    return mq_int(cih, MQCIH_LinkType) == MQCLT_PROGRAM &&
           mq_int(cih, MQCIH_ReturnCode) == MQCRC_OK && mq_captured(body) >= NAME_SIZE;
}

const char *mq_read_bridge_payload(mq_message_t *message, mq_span_t body)
{
    mq_field_t bridge = message->bridge ? message->bridge->id : MQ_FIELD_COUNT;

    if (bridge == MQCIH && is_program_link(message->bridge, body)) {
        read_program_link(message, body);
        return "CICS program link";
    }
    if (strcmp(message->next.format, "MQIMSVS") == 0 ||
        (bridge == MQIIH && mq_left(body) > 0 && is_all_segments(body))) {
        read_segments(message, body);
        return "IMS segments";
    }
    if (bridge == MQIIH) {
        mq_check_ims_text(message, body);
    }
    return NULL;
}
