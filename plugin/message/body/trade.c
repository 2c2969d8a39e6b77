/* FIX goes to Wireshark's dissector. The others are shown a field or a segment to a line.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "message/body/trade.h"

#include <string.h>

#include "message/body/handoff.h"
#include "message/body/markup.h"
#include "tree/expert.h"
#include "tree/label.h"

#define TELLING_LENGTH 6
#define SWIFT_TYPE_LENGTH 3
#define TAG_LENGTH 3

/* An interchange may name its own punctuation, after UNA. */
enum { COMPONENT, ELEMENT, RELEASE = 3, TERMINATOR = 5, PUNCTUATION_LENGTH };

const char *mq_trade_kind(mq_span_t body)
{
    mq_bytes_t bytes = mq_bytes(body);
    char start[TELLING_LENGTH + 1] = "";

    if (bytes.length < TELLING_LENGTH || !strchr("8{U", mq_as_ascii(*bytes.data, body.form))) {
        return NULL;
    }
    for (int i = 0; i < TELLING_LENGTH; i++) {
        start[i] = mq_as_ascii(bytes.data[i], body.form);
    }
    if (strcmp(start, "8=FIX.") == 0 || strcmp(start, "8=FIXT") == 0) {
        return MQ_KIND_OF_FIX;
    }
    if (g_str_has_prefix(start, "{1:") && g_ascii_isupper(start[3]) && g_ascii_isdigit(start[4])) {
        return MQ_KIND_OF_SWIFT;
    }
    bool has_advice =
        g_str_has_prefix(start, "UNA") && g_ascii_ispunct(start[3]) && g_ascii_ispunct(start[4]);

    return has_advice || g_str_has_prefix(start, "UNB+") || g_str_has_prefix(start, "UNH+")
               ? MQ_KIND_OF_EDIFACT
               : NULL;
}

static char peek(mq_span_t text, int offset)
{
    return offset < mq_captured(text) ? (char)mq_bytes(text).data[offset] : '\0';
}

static void skip_line_ends(mq_span_t *text)
{
    while (peek(*text, 0) == '\r' || peek(*text, 0) == '\n') {
        mq_take(text, 1);
    }
}

/* The lines of a value are set apart in its label. */
static void add_line(mq_span_t line, mq_field_t field)
{
    if (!mq_wants(line, field)) {
        return;
    }
    char *text = g_strchomp(mq_span_text(line).text);
    proto_item *item = mq_add_string(line, field, text);

    if (line.pdu->visible) {
        proto_item_set_text(item, "%s", "");
        for (char **piece = wmem_strsplit(line.pdu->pool, text, "\n", 0), **first = piece;
             piece && *piece; piece++) {
            proto_item_append_text(item, "%s%s", piece == first ? "" : " | ",
                                   mq_printable(line.pdu->pool, g_strchomp(*piece)));
        }
    }
}

/* A field starts with a colon at the start of a line, and a line with a hyphen ends the text. */
static void read_swift_fields(mq_span_t text)
{
    skip_line_ends(&text);
    while (peek(text, 0) == ':' && mq_within_limit(text, MQ_LIMIT_LINES)) {
        int length = 1;

        while (length < mq_captured(text) &&
               (peek(text, length - 1) != '\n' ||
                !(peek(text, length) == ':' ||
                  (peek(text, length) == '-' && length + 2 >= mq_captured(text))))) {
            length++;
        }
        add_line(mq_take(&text, length), MQSWIFT_Field);
    }
}

static int block_length(mq_span_t text)
{
    int length = 0;

    for (int depth = 0; length < mq_captured(text) && (length == 0 || depth > 0); length++) {
        depth += (peek(text, length) == '{') - (peek(text, length) == '}');
    }
    return length;
}

static void read_swift(mq_span_t text)
{
    while (peek(text, 0) == '{' && mq_within_limit(text, MQ_LIMIT_LINES)) {
        mq_span_t block = mq_take(&text, block_length(text));
        mq_span_t content = mq_from(block, strlen("{1:"));

        if (peek(block, 1) == '4' && peek(content, 0) != '{') {
            read_swift_fields(content);
        } else {
            add_line(block, MQSWIFT_Block);
        }
        if (peek(block, 1) == '2') {
            mq_span_t type = mq_slice(content, 1, SWIFT_TYPE_LENGTH);

            mq_add_string(type, MQSWIFT_Type, mq_span_text(type).text);
        }
        skip_line_ends(&text);
    }
}

/* How far it is to the first of those marks that is not escaped. */
static int distance_to(mq_span_t text, const char *punctuation, int mark, int other_mark)
{
    int length = 0;

    while (length < mq_captured(text) && peek(text, length) != punctuation[mark] &&
           peek(text, length) != punctuation[other_mark]) {
        length += peek(text, length) == punctuation[RELEASE] && punctuation[RELEASE] != ' ' ? 2 : 1;
    }
    return length;
}

/* UNH has a reference, and then the type of its message. */
static void add_edifact_type(mq_span_t segment, const char *punctuation)
{
    mq_take(&segment, TAG_LENGTH + 1);
    mq_take(&segment, distance_to(segment, punctuation, ELEMENT, ELEMENT) + 1);
    segment = mq_first(segment, distance_to(segment, punctuation, ELEMENT, COMPONENT));
    mq_add_string(segment, MQEDIFACT_Type, mq_span_text(segment).text);
}

static bool has_tag(mq_span_t text, const char *tag)
{
    return mq_captured(text) >= TAG_LENGTH && memcmp(mq_bytes(text).data, tag, TAG_LENGTH) == 0;
}

static void read_edifact(mq_span_t text)
{
    char punctuation[] = ":+.? '";

    if (has_tag(text, "UNA")) {
        for (int i = 0; i < PUNCTUATION_LENGTH; i++) {
            punctuation[i] = peek(text, TAG_LENGTH + i);
        }
        add_line(mq_take(&text, TAG_LENGTH + PUNCTUATION_LENGTH), MQEDIFACT_Segment);
    }
    while (skip_line_ends(&text), mq_captured(text) > 0 && mq_within_limit(text, MQ_LIMIT_LINES)) {
        mq_span_t segment = mq_take(&text, distance_to(text, punctuation, TERMINATOR, TERMINATOR));

        add_line(segment, MQEDIFACT_Segment);
        if (has_tag(segment, "UNH")) {
            add_edifact_type(segment, punctuation);
        }
        mq_take(&text, 1);
    }
}

void mq_dissect_trade(mq_span_t text, const char *kind)
{
    dissector_handle_t fix = strcmp(kind, MQ_KIND_OF_FIX) == 0 ? find_dissector("fix") : NULL;

    text.form = mq_form(MQ_CCSID_UTF8, false);
    if (strcmp(kind, MQ_KIND_OF_SWIFT) == 0) {
        read_swift(mq_add_subtree(text, MQSWIFT));
    } else if (strcmp(kind, MQ_KIND_OF_EDIFACT) == 0) {
        read_edifact(mq_add_subtree(text, MQEDIFACT));
    } else if (fix && mq_is_manageable(text, kind)) {
        mq_call_foreign(fix, text);
    }
}
