/* Follows the Format names from header to header, through the table ibmmq.format.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "message/walker.h"

#include <string.h>

#include "common/identify.h"
#include "message/body/body.h"
#include "message/body/handoff.h"
#include "message/chain.h"
#include "message/descriptor.h"
#include "message/headers/header.h"
#include "message/headers/publish_exit.h"
#include "message/pcf/pcf.h"
#include "message/segmentation.h"
#include "tree/expert.h"

/* What reads a Format: one of our structures, a user's dissector, or nothing. */
#define RECENT_FORMATS 16

typedef struct mq_format_reader {
    char format[MQ_FORMAT_SIZE + 1];
    mq_field_t ours; /* MQ if it is not ours */
    dissector_handle_t theirs;
} step_t;

static dissector_table_t formats;
static wmem_map_t *our_handles; /* handle -> the structure that it reads */

void mq_register_walker(void)
{
    mq_prepare_headers();
    our_handles = wmem_map_new(wmem_epan_scope(), g_direct_hash, g_direct_equal);
    formats = register_dissector_table("ibmmq.format", "IBM MQ Format name", mq_protocol, FT_STRING,
                                       BASE_NONE);
}

void mq_add_format(const char *format, mq_field_t structure, dissector_handle_t handle)
{
    dissector_add_string("ibmmq.format", format, handle);
    wmem_map_insert(our_handles, handle, GINT_TO_POINTER(structure));
}

mq_message_t *mq_message_new(const mq_pdu_t *pdu, mq_origin_t origin)
{
    mq_message_t *message = wmem_new0(pdu->pool, mq_message_t);

    message->origin = origin;
    message->chain = "";
    message->recording = origin.for_report;
    return message;
}

void mq_declare_bare(mq_message_t *message, mq_span_t data, const char *format, int32_t encoding,
                     int32_t ccsid)
{
    mq_bytes_t bytes = mq_bytes(data);
    mq_identity_t found;

    if (!mq_identify_header(bytes.data, (size_t)bytes.length, &found)) {
        found = (mq_identity_t){.format = ""};
    }
    data.form = mq_form(found.ebcdic ? MQ_CCSID_EBCDIC : MQ_CCSID_UTF8, found.little_endian);
    mq_declare(message, *format ? format : found.format, data.form, encoding, ccsid);
    if (ccsid == 0 && *found.format) {
        message->next.form = mq_form_in_family(message->next.form, found.ebcdic);
    }
}

void mq_declare_if_absent(mq_message_t *message, mq_span_t data)
{
    const mq_struct_t *md = message->descriptor;

    if (!mq_has(md, MQMD_Format) || !mq_has(md, MQMD_Encoding)) {
        mq_declare_bare(message, data, mq_text(md, MQMD_Format), mq_int(md, MQMD_Encoding),
                        mq_int(md, MQMD_CodedCharSetId));
    }
}

static step_t look_up(const char *format)
{
    dissector_handle_t handle = dissector_get_string_handle(formats, format);
    step_t step = {.ours = GPOINTER_TO_INT(wmem_map_lookup(our_handles, handle))};

    g_strlcpy(step.format, format, sizeof step.format);
    if (handle == NULL && g_str_has_prefix(format, "MQH")) {
        step.ours = MQHDR;
    }
    step.theirs = step.ours == MQ ? handle : NULL;
    return step;
}

/* epan copies a string to look it up, and most captures use only a few Formats. */
static step_t step_for(mq_capture_t *capture, const char *format)
{
    size_t length = strlen(format);

    if (length == 0 || length > MQ_FORMAT_SIZE) {
        return length == 0 ? (step_t){.ours = MQ} : look_up(format);
    }
    if (capture->recent_formats == NULL) {
        capture->recent_formats = wmem_alloc0_array(mq_capture_pool(), step_t, RECENT_FORMATS);
    }
    step_t *slot =
        &capture->recent_formats[(length + (uint8_t)format[length - 1]) % RECENT_FORMATS];

    if (strcmp(slot->format, format) != 0) {
        *slot = look_up(format);
    }
    return *slot;
}

/* A user's dissector shows a header if it takes just what a standard StrucLength says. Otherwise
 * it has shown the body. */
static int call_theirs(mq_message_t *message, dissector_handle_t handle, mq_span_t data)
{
    int length = mq_call_foreign(handle, data);
    mq_struct_t header = mq_view(data, MQHDR, mq_place(MQHDR).size);

    if (!mq_is_whole(&header) || length < header.length || length > mq_left(data) ||
        length != mq_int(&header, MQHDR_StrucLength)) {
        message->body.is_shown = length > 0;
        return 0;
    }
    mq_struct_t *kept = mq_keep(message, &header);

    mq_announce(message, kept, MQHDR_Encoding);
    return length;
}

/* Returns how many bytes the header takes; 0 if it is not there. */
static int take_step(mq_message_t *message, step_t step, mq_span_t data)
{
    if (step.theirs) {
        return call_theirs(message, step.theirs, data);
    }
    return step.ours == MQCFH ? mq_read_pcf(message, data)
                              : mq_read_header(message, data, step.ours);
}

/* Walks the headers, and returns what follows them. */
static mq_span_t walk(mq_message_t *message, mq_span_t data, bool whole)
{
    int length = 1;

    while (length > 0 && !message->ended) {
        step_t step = step_for(data.pdu->capture, message->next.format);

        data.form = message->next.form;
        if ((step.ours == MQ && step.theirs == NULL) ||
            (!whole && mq_is_segment(message) && !mq_starts_with_header(data))) {
            break;
        }
        if (!mq_within_limit(data, MQ_LIMIT_HEADERS)) {
            mq_add_if_any(mq_take(&data, mq_left(data)), MQ_undecoded);
            message->ended = true;
            break;
        }
        length = take_step(message, step, data);
        mq_take(&data, length);
    }
    return data;
}

static void dissect_content(mq_message_t *message, mq_span_t data)
{
    if (!message->ended) {
        mq_read_blocks(message, &data);
    }
    message->body.span = data;
    if (message->ended && mq_left(data) == 0) {
        return;
    }
    mq_dissect_body(message, data);
}

static void append_all(const mq_pdu_t *pdu, wmem_array_t **to, wmem_array_t *from, size_t size)
{
    for (unsigned i = 0; from && i < wmem_array_get_count(from); i++) {
        mq_collect(pdu, to, wmem_array_index(from, i), size);
    }
}

/* Another dissector has handed a part of a message back to us. It is still one message. */
static void adopt(mq_message_t *whole, const mq_message_t *part, const mq_pdu_t *pdu)
{
    mq_extend_chain(whole, pdu->pool, part->chain);
    append_all(pdu, &whole->structures, part->structures, sizeof(mq_struct_t *));
    append_all(pdu, &whole->properties, part->properties, sizeof(mq_named_value_t));
    append_all(pdu, &whole->parameters, part->parameters, sizeof(mq_parameter_t));
    append_all(pdu, &whole->body.span.pdu->faults, pdu->faults, sizeof(mq_fault_t));
}

void mq_dissect_message(mq_message_t *message, mq_span_t data)
{
    mq_message_t *enclosing = data.pdu->frame->enclosing;

    data.pdu->frame->enclosing = message;
    message->outer = message->descriptor;
    message->body.span = message->data = data;
    mq_span_t rest = walk(message, data, false);

    message->data_length = mq_left(data);
    if (mq_is_cut(data)) {
        mq_note_cut(data);
    }
    mq_check_segment(message, rest);
    if (!mq_is_segment(message) || message->ended) {
        dissect_content(message, rest);
    } else if (mq_join_segment(message, &rest)) {
        dissect_content(message, walk(message, rest, true));
    } else {
        mq_show_segment_body(message, rest);
    }
    if (enclosing) {
        adopt(enclosing, message, data.pdu);
    } else {
        mq_add_string(mq_nowhere(data), MQ_chain, message->chain);
    }
    data.pdu->frame->enclosing = enclosing;
}
