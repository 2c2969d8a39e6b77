/* Recognises XML and JSON, and gives them to Wireshark's dissectors within limits.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "message/body/markup.h"

#include <string.h>

#include "message/body/handoff.h"
#include "tree/expert.h"

#define WHITE_SPACE " \t\r\n"

/* The XML and JSON dissectors recurse, and make several items for each mark of structure. */
#define MOST_MARKS 60000
#define ITEMS_PER_MARK 6

static const char *skip_lead_in(const char *text)
{
    text += g_str_has_prefix(text, MQ_UTF8_MARK) ? strlen(MQ_UTF8_MARK) : 0;
    return text + strspn(text, WHITE_SPACE);
}

bool mq_may_be_markup(const mq_decoded_t *start)
{
    return strchr("<{[", *skip_lead_in(start->text)) != NULL;
}

const char *mq_markup_kind(const mq_decoded_t *text)
{
    const char *start = skip_lead_in(text->text);
    const char *last = text->text + text->length;

    while (last > start && strchr(WHITE_SPACE, *last)) {
        last--;
    }
    if (start[0] == '<' && *last == '>') {
        return MQ_KIND_OF_XML;
    }
    if (*start == '{' && *last == '}' && strchr("\"}", *skip_lead_in(start + 1))) {
        return MQ_KIND_OF_JSON;
    }
    if (*start == '[' && *last == ']' && strchr("\"{[]-0123456789tfn", *skip_lead_in(start + 1))) {
        return MQ_KIND_OF_JSON;
    }
    return MQ_KIND_OF_TEXT;
}

/* What a byte does to the depth of XML. */
static int xml_step(const uint8_t *text, int left)
{
    if (left < 2) {
        return 0;
    }
    if (text[0] == '<') {
        return text[1] == '/' ? -1 : text[1] != '?' && text[1] != '!';
    }
    return text[0] == '/' && text[1] == '>' ? -1 : 0;
}

static int json_step(uint8_t byte)
{
    return byte == '{' || byte == '[' ? 1 : byte == '}' || byte == ']' ? -1 : 0;
}

bool mq_is_manageable(mq_span_t text, const char *kind)
{
    bool xml = strcmp(kind, MQ_KIND_OF_XML) == 0;
    bool json = strcmp(kind, MQ_KIND_OF_JSON) == 0;
    mq_bytes_t bytes = mq_bytes(text);
    int depth = 0;
    int marks = 0;

    for (int i = 0; i < bytes.length && depth <= MQ_MOST_NESTING; i++) {
        uint8_t byte = bytes.data[i];
        int step = xml ? xml_step(bytes.data + i, bytes.length - i) : json * json_step(byte);

        depth = MAX(depth + step, 0);
        marks += !json ? byte == '<' || byte == '=' : step > 0 || byte == ',' || byte == ':';
    }
    if (depth > MQ_MOST_NESTING) {
        mq_limit_reached(text, "levels in an XML or JSON body", MQ_MOST_NESTING);
        return false;
    }
    if (marks > MIN(MOST_MARKS, text.pdu->frame->items_left / ITEMS_PER_MARK)) {
        mq_limit_reached(text, "tags or values in an XML, JSON or FIX body", MOST_MARKS);
        return false;
    }
    text.pdu->frame->items_left -= marks * ITEMS_PER_MARK;
    return true;
}

void mq_dissect_markup(mq_span_t text, const char *kind)
{
    bool xml = strcmp(kind, MQ_KIND_OF_XML) == 0;
    dissector_handle_t handle = find_dissector(xml ? "xml" : "json");
    mq_bytes_t bytes = mq_bytes(text);
    size_t mark = strlen(MQ_UTF8_MARK);

    while (bytes.length > 0 && bytes.data[bytes.length - 1] == '\0') {
        bytes.length--;
    }
    text = mq_first(text, bytes.length);
    if ((size_t)bytes.length > mark && memcmp(bytes.data, MQ_UTF8_MARK, mark) == 0) {
        text = mq_from(text, (int)mark);
    }
    if (handle && mq_is_manageable(text, kind)) {
        mq_call_foreign(handle, text);
    }
}
