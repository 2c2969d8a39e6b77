/* Recognises a body, shows it as text where it is text, and hands it on.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "message/body/body.h"

#include <string.h>

#include "common/identify.h"
#include "message/body/bridge.h"
#include "message/body/bridge_error.h"
#include "message/body/copybooks.h"
#include "message/body/handoff.h"
#include "message/body/jms.h"
#include "message/body/markup.h"
#include "message/body/masking.h"
#include "message/body/mislabelling.h"
#include "message/body/records.h"
#include "message/body/trade.h"
#include "tree/expert.h"
#include "tree/label.h"

/* Enough of a body to tell most binary data from text, and plain text from markup. */
#define SAMPLE_SIZE 16
#define LONGEST_CHARACTER 4

typedef struct {
    mq_body_t *record;
    mq_span_t span;
    mq_decoded_t decoded; /* text is NULL until it is needed */
} body_t;

static const mq_decoded_t *text_of(body_t *body)
{
    if (body->decoded.text == NULL) {
        mq_bytes_t bytes = mq_bytes(body->span);

        body->decoded = mq_decode(body->span.pdu->pool, bytes.data, bytes.length, body->span.form);
    }
    return &body->decoded;
}

static mq_decoded_t sample_of(mq_span_t span)
{
    mq_bytes_t bytes = mq_bytes(mq_first(span, SAMPLE_SIZE));

    return mq_decode(span.pdu->pool, bytes.data, bytes.length, span.form);
}

/* A cut may fall inside the last character. */
static bool is_invalid(mq_span_t span, int invalid_at)
{
    bool cut = mq_may_be_cut(span);

    return invalid_at != MQ_ALL_VALID &&
           !(cut && invalid_at > mq_captured(span) - LONGEST_CHARACTER);
}

static bool has_controls(const mq_decoded_t *decoded)
{
    const uint8_t *text = (const uint8_t *)decoded->text;

    for (int i = 0; i < decoded->length; i++) {
        bool c1_control = text[i] == 0xC2 && text[i + 1] < 0xA0 && text[i + 1] != 0x85;

        if (c1_control || (g_ascii_iscntrl(text[i]) && !g_ascii_isspace(text[i]))) {
            return true;
        }
    }
    return false;
}

static bool is_declared_text(const mq_message_t *message)
{
    const char *format = message->next.format;

    return strcmp(format, "MQSTR") == 0 || message->jms_body != MQ_JMS_OTHER ||
           strcmp(format, "MQCMD1") == 0 || strcmp(format, "MQCMD2") == 0;
}

static bool happens_to_be_text(body_t *body)
{
    mq_decoded_t sample = sample_of(body->span);

    return sample.length > 0 && !has_controls(&sample) && !has_controls(text_of(body)) &&
           !is_invalid(body->span, text_of(body)->invalid_at);
}

/* Text may start with PDMQ, but with neither of the others. */
static const char *signature_of(mq_bytes_t bytes, bool is_declared_as_text)
{
    static const struct {
        const char *start;
        int length;
        const char *kind;
    } signatures[] = {
        {"\xAC\xED\x00\x05", 4, "Java serialization"},
        {"\x1F\x8B\x08", 3, "gzip"},
        {"PDMQ", 4, "AMS envelope"},
    };

    if (bytes.length == 0 || (is_declared_as_text && g_ascii_isprint(*bytes.data))) {
        return NULL;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(signatures); i++) {
        if (bytes.length >= signatures[i].length &&
            memcmp(bytes.data, signatures[i].start, (size_t)signatures[i].length) == 0) {
            return signatures[i].kind;
        }
    }
    return NULL;
}

static bool hides_header(const body_t *body)
{
    mq_bytes_t bytes = mq_bytes(body->span);
    mq_identity_t found;

    if (body->span.pdu->faults || !mq_identify_header(bytes.data, (size_t)bytes.length, &found) ||
        (found.structure == MQCFH && !body->record->is_text)) {
        return false;
    }
    mq_expert(body->span, NULL, MQ_EXPERT_hidden_header,
              "The data starts with an %s, but Format is \"%s\", not %s: the receiver will see the "
              "header as %s",
              mq_rows[found.structure].name,
              mq_printable(body->span.pdu->pool, body->record->format), found.format,
              body->record->is_text ? "text" : "data");
    return true;
}

static void check_text(const body_t *body)
{
    mq_span_t span = body->span;
    mq_bytes_t bytes = mq_bytes(span);
    int invalid_at = mq_first_invalid(span.pdu->pool, bytes.data, bytes.length, span.form);

    mq_check_ccsid(span, NULL);
    if (mq_is_known(span.form) && is_invalid(span, invalid_at)) {
        bool is_utf8 = g_utf8_validate((const char *)bytes.data, bytes.length, NULL);

        mq_expert(span, NULL, MQ_EXPERT_invalid_text,
                  "Byte 0x%02x at offset %d is not valid in CCSID %d%s", bytes.data[invalid_at],
                  invalid_at, span.form.ccsid,
                  is_utf8 ? ", but the data is valid UTF-8: its CCSID should be 1208" : "");
    }
}

static void show(mq_message_t *message, mq_span_t *data)
{
    *data = mq_masked_body(*data);
    message->body.format = message->next.format;
    *data = mq_add_subtree(*data, MQBODY);
    message->body.span = *data;
    mq_add_number(mq_nowhere(*data), MQBODY_Len, mq_left(*data));
    mq_add_string(mq_nowhere(*data), MQBODY_Format, message->body.format);
    mq_add_number(mq_nowhere(*data), MQBODY_CCSID, data->form.ccsid);
}

static void set_kind(mq_body_t *record, const char *kind)
{
    record->kind = kind;
    mq_add_string(mq_nowhere(record->span), MQBODY_Kind, kind);
    if (record->span.pdu->visible) {
        proto_item_set_text(record->span.tree, "Body: %s, %d bytes", kind, mq_left(record->span));
    }
}

static bool may_be_markup(mq_span_t span)
{
    mq_bytes_t bytes = mq_bytes(span);

    if (mq_is_cut(span) ||
        (mq_keeps_ascii(span.form) && bytes.length > 0 && g_ascii_isalnum(*bytes.data))) {
        return false;
    }
    mq_decoded_t sample = sample_of(span);

    return mq_may_be_markup(&sample);
}

/* Returns the kind of text that it is. */
static const char *dissect_text(mq_message_t *message, body_t *body)
{
    mq_span_t span = body->span;

    if (mq_wants(span, MQBODY_BOM)) {
        mq_add_if_any(
            mq_first(span, mq_mark_length(mq_bytes(span).data, mq_captured(span), span.form)),
            MQBODY_BOM);
    }
    if (mq_wants(span, MQBODY_Text)) {
        mq_add_string(span, MQBODY_Text, mq_without_nuls(span.pdu->pool, text_of(body)));
    }
    if (message->jms_body == MQ_JMS_MAP || message->jms_body == MQ_JMS_STREAM) {
        mq_read_jms_items(span, message->jms_body);
        return message->jms_body == MQ_JMS_MAP ? "JMS map" : "JMS stream";
    }
    return may_be_markup(span) ? mq_markup_kind(text_of(body)) : MQ_KIND_OF_TEXT;
}

static void hand_on(const mq_message_t *message, body_t *body, bool is_trade)
{
    const char *kind = body->record->kind;
    bool is_markup = strcmp(kind, MQ_KIND_OF_XML) == 0 || strcmp(kind, MQ_KIND_OF_JSON) == 0;

    if (body->record->is_shown || mq_captured(body->span) == 0 ||
        !(is_markup || is_trade || mq_has_takers(message->data.pdu->capture))) {
        return;
    }
    mq_span_t span = body->span;

    if (body->record->is_text || is_trade) {
        span = mq_as_utf8(span, text_of(body));
    }
    if (!mq_offer_body(message, span) && (is_markup || is_trade)) {
        (is_markup ? mq_dissect_markup : mq_dissect_trade)(span, kind);
    }
}

/* Returns the kind of a bridge's payload, or NULL. */
static const char *read_host_data(mq_message_t *message, mq_span_t data)
{
    const char *payload = mq_read_bridge_payload(message, data);

    if (payload == NULL && message->bridge_error == NULL && mq_has_copybooks()) {
        mq_dissect_record(message, NULL, &data, 1);
    }
    if ((message->body.records || mq_is_ebcdic(data.form)) &&
        strcmp(message->next.format, "MQSTR") == 0) {
        mq_check_for_binary_numbers(message);
    }
    return payload;
}

void mq_dissect_body(mq_message_t *message, mq_span_t data)
{
    if (message->bridge && message->bridge->id == MQCIH) {
        mq_check_cics_outcome(message);
    }
    show(message, &data);
    body_t body = {&message->body, data, {NULL, 0, MQ_ALL_VALID}};
    bool declared = is_declared_text(message);
    const char *kind = signature_of(mq_bytes(data), declared);
    const char *payload = kind ? NULL : read_host_data(message, data);
    const char *trade = payload ? NULL : mq_trade_kind(data);

    message->body.is_text = !kind && (declared || (!payload && happens_to_be_text(&body)));
    if (!hides_header(&body) && declared) {
        check_text(&body);
        message->body.is_mislabelled =
            !kind && !payload && !message->body.records && mq_check_label(data);
    }
    if (message->body.is_text) {
        kind = dissect_text(message, &body);
    }
    set_kind(&message->body, payload ? payload : trade ? trade : kind ? kind : "binary");
    hand_on(message, &body, trade != NULL);
}

void mq_show_segment_body(mq_message_t *message, mq_span_t data)
{
    show(message, &data);
    set_kind(&message->body, "segment");
}
