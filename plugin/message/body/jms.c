/* Shows the items of <map> and <stream>, each with a field of its type.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "message/body/jms.h"

#include "message/properties/document.h"
#include "tree/expert.h"

static mq_span_t show_item(mq_document_t *document, const mq_token_t *token,
                           const mq_attributes_t *attributes, mq_jms_body_t kind)
{
    static const mq_field_t fields[] = {
        [MQ_VALUE_TEXT] = MQITEM_String, [MQ_VALUE_INTEGER] = MQITEM_Integer,
        [MQ_VALUE_REAL] = MQITEM_Real,   [MQ_VALUE_BOOLEAN] = MQITEM_Boolean,
        [MQ_VALUE_BYTES] = MQITEM_Bytes,
    };
    wmem_allocator_t *pool = document->span.pdu->pool;
    mq_span_t span = mq_document_span(document, token->whole);
    mq_span_t value_span = mq_document_span(document, token->value);
    const char *text = mq_document_value(document, token->value);
    mq_value_t value = mq_parse_value(pool, mq_type_named(attributes->type), text);

    /* Older clients name the tag after the item. */
    const char *name =
        attributes->name ? attributes->name : mq_document_text(document, token->name);
    const char *whole = kind == MQ_JMS_MAP ? mq_name_and_value(pool, name, text) : text;

    span = mq_under(span, mq_add_string(span, MQITEM, whole), MQITEM);
    value_span.tree = span.tree;
    if (kind == MQ_JMS_MAP) {
        mq_add_string(span, MQITEM_Name, name);
    }
    mq_add_string(mq_nowhere(span), MQITEM_Type, attributes->type);
    if (attributes->nil) {
        mq_add_number(span, MQITEM_Nil, true);
    } else {
        mq_put_value(value_span, mq_info(fields[value.type]), value);
    }
    return span;
}

void mq_read_jms_items(mq_span_t body, mq_jms_body_t kind)
{
    bool wanted = mq_wants_any_of(body, MQITEM);
    mq_document_t document;
    mq_token_t token;

    mq_document_open(&document, body);
    while (mq_scan(&document.scanner, &token) && mq_within_limit(body, MQ_LIMIT_PROPERTIES)) {
        if (token.kind == MQ_TOKEN_TOO_DEEP) {
            mq_limit_reached(body, "nested groups", MQ_MOST_NESTING);
            return;
        }
        mq_attributes_t attributes = mq_document_attributes(&document, &token);
        const char *problem = mq_document_problem(&document, &token, &attributes);
        bool is_item = wanted && token.kind == MQ_TOKEN_ELEMENT;
        mq_span_t shown = is_item ? show_item(&document, &token, &attributes, kind) : body;

        if (problem) {
            mq_document_warn(&document, shown.tree, &token, problem);
        }
    }
}
