/* Hands bodies on: by the user's table, by heuristics, or to the XML and JSON dissectors.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "message/body/handoff.h"

#include <string.h>

#include <epan/exceptions.h>

#include "message/body/routes.h"
#include "tree/expert.h"
#include "tree/label.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define WHITE_SPACE " \t\r\n"

/* The XML and JSON dissectors recurse, and make several items for each mark of structure. */
#define MOST_MARKS 60000
#define ITEMS_PER_MARK 6

static mq_routes_t routes = {
    .name = "IBM MQ body dissectors",
    .file = "ibmmq_bodies",
    .preference = "bodies",
    .title = "Body dissectors",
    .about = "Sends bodies to a dissector by queue or Format",
    .qualifier = "Format",
    .target = "Dissector",
    .target_about = "The name it is registered under",
};
static heur_dissector_list_t heuristics;
static bool has_heuristics;

static void note_heuristic(const char *table _U_, struct heur_dtbl_entry *entry _U_,
                           void *unused _U_)
{
    has_heuristics = true;
}

static void start_file(void)
{
    has_heuristics = false;
    heur_dissector_table_foreach("ibmmq", note_heuristic, NULL);
}

void mq_register_handoff(module_t *module)
{
    heuristics = register_heur_dissector_list("ibmmq", mq_protocol);
    mq_register_routes(module, &routes);
    register_init_routine(start_file);
}

/* Without a handle, tries the heuristic list. */
static int call(dissector_handle_t handle, mq_span_t data)
{
    heur_dtbl_entry_t *taker;

    if (handle) {
        return call_dissector_only(handle, mq_tvb(data), data.pdu->pinfo, data.pdu->top, NULL);
    }
    return dissector_try_heuristic(heuristics, mq_tvb(data), data.pdu->pinfo, data.pdu->top, &taker,
                                   NULL);
}

static int call_and_catch(dissector_handle_t handle, const mq_span_t *data)
{
    volatile int taken = 0;

    TRY
    {
        taken = call(handle, *data);
    }
    CATCH_NONFATAL_ERRORS
    {
        taken = mq_left(*data);
        mq_expert(*data, NULL, MQ_EXPERT_subdissector, "The %s dissector could not read this",
                  data->pdu->pinfo->current_proto);
    }
    CATCH2(BoundsError, FragmentBoundsError)
    {
        taken = mq_left(*data);
        mq_note_cut(*data);
    }
    ENDTRY;
    return taken;
}

int mq_call_foreign(dissector_handle_t handle, mq_span_t data)
{
    mq_frame_t *frame = data.pdu->frame;
    packet_info *pinfo = data.pdu->pinfo;
    const char *protocol = pinfo->current_proto;
    uint16_t can_desegment = pinfo->can_desegment;
    bool writable = col_get_writable(pinfo->cinfo, -1);

    if (mq_is_unseen_packet(pinfo) || data.pdu->survey) {
        return 0;
    }
    /* A body may be sent on to a dissector that comes back to ours. */
    if (frame->nesting >= MQ_MOST_NESTING / 10) {
        mq_limit_reached(data, "messages within messages", MQ_MOST_NESTING / 10);
        return 0;
    }
    frame->nesting++;
    pinfo->can_desegment = 0;
    col_set_writable(pinfo->cinfo, -1, false);
    int taken = call_and_catch(handle, &data);

    col_set_writable(pinfo->cinfo, -1, writable);
    pinfo->can_desegment = can_desegment;
    pinfo->current_proto = protocol;
    frame->nesting--;
    return taken;
}

bool mq_has_takers(void)
{
    return has_heuristics || routes.count > 0;
}

bool mq_offer_body(const mq_message_t *message, mq_span_t body)
{
    const mq_route_t *route = mq_route(&routes, mq_queue_of(message), message->body.format);
    const char *name = route ? route->target : NULL;
    dissector_handle_t handle = name ? find_dissector(name) : NULL;

    if (name && handle == NULL) {
        mq_expert(body, NULL, MQ_EXPERT_subdissector,
                  "The table of bodies names \"%s\", but there is no such dissector",
                  mq_printable(body.pdu->pool, name));
    }
    return (handle && mq_call_foreign(handle, body) > 0) || mq_call_foreign(NULL, body) > 0;
}

static const char *skip_lead_in(const char *text)
{
    text += g_str_has_prefix(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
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

mq_span_t mq_as_utf8(mq_span_t span, const mq_decoded_t *text)
{
    mq_bytes_t bytes = mq_bytes(span);
    mq_bytes_t converted = {(const uint8_t *)text->text, text->length};

    if (bytes.length == converted.length &&
        memcmp(bytes.data, text->text, (size_t)bytes.length) == 0) {
        return span;
    }
    return mq_span_derived(span, converted, "Body in UTF-8");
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
    size_t mark = strlen(BYTE_ORDER_MARK);

    while (bytes.length > 0 && bytes.data[bytes.length - 1] == '\0') {
        bytes.length--;
    }
    text = mq_first(text, bytes.length);
    if ((size_t)bytes.length > mark && memcmp(bytes.data, BYTE_ORDER_MARK, mark) == 0) {
        text = mq_from(text, (int)mark);
    }
    if (handle && mq_is_manageable(text, kind)) {
        mq_call_foreign(handle, text);
    }
}
