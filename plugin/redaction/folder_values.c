/* Past the first thing that is malformed, a tag may be a part of a value or of the body. So from
 * there on only the punctuation stays, which leaves the folder malformed.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "redaction/folder_values.h"

#include "message/properties/document.h"

#define IS_AMONG(text, ...) g_strv_contains((const char *const[]){__VA_ARGS__, NULL}, text)

/* The attributes that MQ knows, and the values that it allows them. "name" is a property's. */
static bool is_known_attribute(const char *name, const char *value)
{
    return strcmp(name, "name") == 0 ||
           (strcmp(name, "dt") == 0 &&
            (!value || IS_AMONG(value, "", "string", "boolean", "bin.hex", "char", "int", "i1",
                                "i2", "i4", "i8", "r4", "r8"))) ||
           (strcmp(name, "xsi:nil") == 0 &&
            (!value || IS_AMONG(value, "true", "false", "1", "0"))) ||
           (strcmp(name, "content") == 0 && (!value || strcmp(value, "properties") == 0));
}

static void fill_attributes(const mq_copy_t *copy, mq_document_t *document, mq_range_t rest)
{
    mq_range_t name;
    mq_range_t value;

    while (mq_scan_attribute(&document->scanner, &rest, &name, &value)) {
        const char *text = mq_document_text(document, name);

        if (!is_known_attribute(text, NULL)) {
            mq_fill(copy, mq_document_span(document, name), MQ_FILLER);
        }
        if (!is_known_attribute(text, mq_document_text(document, value))) {
            mq_fill(copy, mq_document_span(document, value), MQ_FILLER);
        }
    }
}

/* The domain says what kind of body follows. */
static bool is_domain(const mq_document_t *document, const mq_token_t *token, const char *name)
{
    return (mq_range_is(&document->scanner, token->name, "Msd") ||
            g_strcmp0(name, "mcd.Msd") == 0) &&
           IS_AMONG(mq_document_text(document, token->value), "jms_none", "jms_text", "jms_bytes",
                    "jms_map", "jms_stream", "jms_object", "none", "mrm", "xml", "xmlns", "xmlnsc");
}

/* Zeros are valid for every type, and for the times and numbers that JMS writes without one. */
static bool fill_value(const mq_copy_t *copy, mq_document_t *document, const mq_token_t *token,
                       const mq_attributes_t *attributes)
{
    mq_span_t span = mq_document_span(document, token->value);
    const char *text = mq_document_value(document, token->value);
    mq_value_type_t type = mq_type_named(attributes->type);
    mq_value_type_t found = mq_parse_value(span.pdu->pool, type, text).type;
    bool is_jms_number = mq_range_is(&document->scanner, document->scanner.open[0], "jms") &&
                         text[strspn(text, G_CSET_DIGITS)] == '\0';

    if (mq_left(span) == 0 || is_domain(document, token, attributes->name)) {
        return false;
    }
    mq_fill(copy, span, found != MQ_VALUE_TEXT || is_jms_number ? '0' : MQ_FILLER);
    if (found == MQ_VALUE_BOOLEAN && strlen(text) > 1) {
        mq_write_text(copy, span, strlen(text) == strlen("true") ? "true" : "false");
    }
    return true;
}

/* A token that closes a group stands after its end tag, if it has one. */
static mq_range_t end_tag_since(const mq_scanner_t *scanner, int before)
{
    int start = scanner->at;

    while (start > before && scanner->text[--start] != '<') {
    }
    return (mq_range_t){start, scanner->at - start};
}

int mq_redact_folder(const mq_copy_t *copy, mq_span_t folder)
{
    mq_document_t document;
    int values = 0;

    mq_fill_sparing(copy, folder, "<>/& \t\r\n");
    mq_document_open(&document, folder);
    do {
        int before = document.scanner.at;
        mq_token_t token;
        bool is_token = mq_scan(&document.scanner, &token);
        mq_attributes_t attributes = mq_document_attributes(&document, &token);

        if (!is_token || token.kind > MQ_TOKEN_ELEMENT || token.problem || attributes.malformed) {
            break;
        }
        token.whole =
            token.kind == MQ_TOKEN_CLOSE ? end_tag_since(&document.scanner, before) : token.whole;
        mq_copy_as_is(copy, mq_document_span(&document, token.whole));
        fill_attributes(copy, &document, token.attributes);
        values +=
            token.kind == MQ_TOKEN_ELEMENT && fill_value(copy, &document, &token, &attributes);
    } while (document.scanner.depth > 0);
    return values;
}
