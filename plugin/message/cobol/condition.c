/* Compares items with literals, as COBOL does.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "message/cobol/condition.h"

#include "message/cobol/number.h"

#define INCOMPARABLE INT_MIN

static int compare_bytes(mq_span_t span, const mq_literal_t *literal)
{
    mq_bytes_t bytes = mq_bytes(span);
    uint8_t blank = mq_blank_of(span.form);
    int order = 0;

    for (int i = 0; order == 0 && i < bytes.length; i++) {
        bool is_there = literal->repeats || i < literal->length;

        order = bytes.data[i] - (is_there ? (uint8_t)literal->value[i % literal->length] : blank);
    }
    return order;
}

/* In EBCDIC, letters sort before digits. */
static int rank_of(gunichar character, mq_form_t form)
{
    return character <= CHAR_MAX && mq_is_ebcdic(form) ? mq_byte_for((char)character, form)
                                                       : (int)character + UINT8_MAX;
}

/* The shorter of the two counts as padded with blanks. */
static int compare_text(mq_span_t span, const mq_literal_t *literal)
{
    mq_bytes_t bytes = mq_bytes(span);
    mq_decoded_t decoded = mq_decode(span.pdu->pool, bytes.data, bytes.length, span.form);
    const char *end = decoded.text + decoded.length;
    const char *other = literal->value;
    int order = 0;

    for (const char *text = decoded.text;
         order == 0 && (text < end || (*other && !literal->repeats));) {
        other = *other == '\0' && literal->repeats ? literal->value : other;
        order = rank_of(text < end ? g_utf8_get_char(text) : ' ', span.form) -
                rank_of(*other ? g_utf8_get_char(other) : ' ', span.form);
        text = text < end ? g_utf8_next_char(text) : text;
        other = *other ? g_utf8_next_char(other) : other;
    }
    wmem_free(span.pdu->pool, decoded.text);
    return order;
}

static int compare(const mq_item_t *item, mq_span_t span, const char *value,
                   const mq_literal_t *literal)
{
    if (literal->kind == MQ_LITERAL_BYTES) {
        return compare_bytes(span, literal);
    }
    if (literal->kind == MQ_LITERAL_NUMBER && mq_is_number(item)) {
        return value ? mq_compare_numbers(value, literal->value) : INCOMPARABLE;
    }
    if (item->usage == MQ_USAGE_NATIONAL) {
        span.form = mq_form(MQ_CCSID_UTF16, span.form.little_endian);
    }
    return compare_text(span, literal);
}

const mq_condition_t *mq_next_condition(const mq_condition_t *condition, const mq_item_t *item,
                                        mq_span_t span, const char *value)
{
    while (condition && (compare(item, span, value, &condition->low) < 0 ||
                         compare(item, span, value, &condition->high) > 0)) {
        condition = condition->next;
    }
    return condition;
}
