/* Hands bodies on, by the user's table or by heuristics.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "message/body/handoff.h"

#include <string.h>

#include <epan/exceptions.h>

#include "message/body/routes.h"
#include "tree/expert.h"
#include "tree/label.h"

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

static void note_heuristic(const char *table _U_, struct heur_dtbl_entry *entry _U_, void *owner)
{
    ((mq_capture_t *)owner)->body_heuristics = MQ_PRESENT;
}

static bool has_heuristics(mq_capture_t *capture)
{
    if (capture->body_heuristics == MQ_NOT_LOOKED_UP) {
        capture->body_heuristics = MQ_ABSENT;
        heur_dissector_table_foreach("ibmmq", note_heuristic, capture);
    }
    return capture->body_heuristics == MQ_PRESENT;
}

void mq_register_handoff(module_t *module)
{
    heuristics = register_heur_dissector_list("ibmmq", mq_protocol);
    mq_register_routes(module, &routes);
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

    if (mq_is_unseen_packet(pinfo) || data.pdu->byte_map) {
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

bool mq_has_takers(mq_capture_t *capture)
{
    return has_heuristics(capture) || routes.count > 0;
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
