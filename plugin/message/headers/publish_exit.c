/* MQPSXP, MQPBC and MQSBC are copies of a process's memory. Nothing in them records the pointer
 * width, and IBM has published two field orders for MQPSXP, so both are inferred.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "message/headers/publish_exit.h"

#include "common/identify.h"
#include "message/chain.h"
#include "preferences.h"
#include "tree/expert.h"
#include "tree/label.h"
#include "tree/reader.h"
#include "tree/show.h"

#define PSXP_FIELDS (MQPSXP_pEntryPoints - MQPSXP)

static bool identify(mq_span_t span, mq_identity_t *identity)
{
    mq_bytes_t bytes = mq_bytes(span);

    return mq_identify_block(bytes.data, (size_t)bytes.length, identity);
}

static bool ends_at(mq_span_t span, int length)
{
    mq_span_t next = mq_from(span, length);
    mq_identity_t identity;

    return length == mq_left(span) || identify(next, &identity) || mq_is_next(next, MQMD);
}

/* IBM's manual declares an MQPSXP of version 1 that has the last field of version 2. */
static int length_at(mq_span_t span, mq_field_t id, mq_pointers_t pointers)
{
    int length = mq_version_length(id, mq_word(span, MQ_STRUCID_SIZE), pointers);
    int longest = mq_version_length(id, mq_newest_version(id), pointers);

    return id == MQPSXP && !ends_at(span, length) && ends_at(span, longest) ? longest : length;
}

/* By where the block ends, or failing that by the block before it. */
static mq_pointers_t infer_pointers(mq_span_t span, mq_field_t id, mq_pointers_t before)
{
    int narrow = length_at(span, id, MQ_POINTERS_32);

    if (mq_preferences.exit_pointer_width != MQ_CHOICE_INFER) {
        return mq_preferences.exit_pointer_width == MQ_CHOICE_FIRST ? MQ_POINTERS_32
                                                                    : MQ_POINTERS_64;
    }
    /* A narrow block and the one after it may be as long as a wide one. */
    if (narrow < mq_left(span) && ends_at(span, narrow)) {
        return MQ_POINTERS_32;
    }
    if (ends_at(span, length_at(span, id, MQ_POINTERS_64))) {
        return MQ_POINTERS_64;
    }
    return ends_at(span, narrow) || mq_left(span) < narrow + MQ_WORD ? MQ_POINTERS_32 : before;
}

/* The C declaration in the manual has Hconn after QMgrName. */
static const mq_place_t *manual_places(wmem_allocator_t *pool, mq_pointers_t pointers)
{
    mq_place_t *places = wmem_alloc_array(pool, mq_place_t, mq_end_of(MQPSXP) - MQPSXP);
    mq_field_t order[PSXP_FIELDS];

    for (int i = 0; i < PSXP_FIELDS; i++) {
        mq_field_t field = MQPSXP_StrucId + i;

        order[i] = field == MQPSXP_QMgrName
                       ? MQPSXP_Hconn
                       : field + (field >= MQPSXP_Hconn && field < MQPSXP_QMgrName);
    }
    mq_place_in_order(places, MQPSXP, order, PSXP_FIELDS, pointers);
    return places;
}

/* How much a field looks like padded text: 0 not at all, 1 blank, 2 with a word at its start. */
static int likeness_to_text(const mq_struct_t *psxp, mq_field_t field)
{
    mq_span_t span = mq_field_span(psxp, field);
    mq_bytes_t bytes = mq_bytes(span);
    mq_decoded_t all = mq_decode(span.pdu->pool, bytes.data, bytes.length, span.form);
    bool ended = false;

    for (int i = 0; i < all.length; i++) {
        bool follows_blank = i > 0 && all.text[i - 1] == ' ';

        /* A field is padded with one of the two, and does not start with its padding. */
        if (follows_blank && (all.text[i] == '\0' || (all.text[i] != ' ' && all.text[0] == ' '))) {
            return 0;
        }
        ended |= all.text[i] == '\0';
        if (ended ? all.text[i] != '\0' : !g_ascii_isprint(all.text[i])) {
            return 0;
        }
    }
    return g_ascii_isgraph(all.text[0]) ? 2 : 1;
}

static int plausibility(const mq_struct_t *psxp)
{
    return likeness_to_text(psxp, MQPSXP_ExitData) + 2 * likeness_to_text(psxp, MQPSXP_QMgrName);
}

static bool adopt_manual_order(mq_struct_t *psxp, mq_pointers_t pointers)
{
    mq_struct_t other = *psxp;
    int choice = mq_preferences.psxp_field_order;

    other.places = manual_places(psxp->span.pdu->pool, pointers);
    if (choice == MQ_CHOICE_SECOND ||
        (choice == MQ_CHOICE_INFER && plausibility(&other) > plausibility(psxp))) {
        *psxp = other;
        return true;
    }
    return false;
}

static const char *effect_of(const mq_struct_t *psxp)
{
    wmem_allocator_t *pool = psxp->span.pdu->pool;
    int32_t feedback = mq_int(psxp, MQPSXP_Feedback);

    if (mq_int(psxp, MQPSXP_ExitReason) != MQXR_PUBLICATION &&
        mq_int(psxp, MQPSXP_ExitResponse) != MQXCC_FAILED) {
        return "None: the exit was not called for a publication";
    }
    switch (mq_int(psxp, MQPSXP_ExitResponse)) {
    case MQXCC_OK:
        return mq_long(psxp, MQPSXP_MsgOutPtr)
                   ? "Delivered to the destination in MQSBC, with the data at MsgOutPtr"
                   : "Delivered to the destination in MQSBC";
    case MQXCC_FAILED:
        return "The publish fails with MQRC_PUBLISH_EXIT_ERROR (2557)";
    case MQXCC_SUPPRESS_FUNCTION:
        return wmem_strconcat(
            pool, "This subscriber is skipped: dead-lettered with ",
            mq_named(pool, MQPSXP_Feedback, feedback ? feedback : MQFB_STOPPED_BY_PUBSUB_EXIT),
            ", or discarded if Report has MQRO_DISCARD_MSG", NULL);
    default:
        return "Unknown: this is not a response of a publish exit";
    }
}

static void check_response(const mq_struct_t *psxp)
{
    int32_t response = mq_int(psxp, MQPSXP_ExitResponse);
    bool publishes = mq_int(psxp, MQPSXP_ExitReason) == MQXR_PUBLICATION;

    if (response != MQXCC_OK && response != MQXCC_FAILED &&
        !(response == MQXCC_SUPPRESS_FUNCTION && publishes)) {
        mq_remark(psxp, MQPSXP_ExitResponse, MQ_EXPERT_suspect,
                  "The response %s is not allowed here",
                  mq_named(psxp->span.pdu->pool, MQPSXP_ExitResponse, response));
    }
}

static void add_alignment(const mq_struct_t *block)
{
    int end = 0;

    for (mq_field_t field = block->id + 1; field < mq_end_of(block->id); field++) {
        mq_place_t place = block->places[field - block->id];

        if (mq_has(block, field) && mq_rows[field].kind == MQ_KIND_POINTER &&
            place.offset == end + MQ_WORD) {
            mq_add(mq_slice(block->span, end, MQ_WORD), MQ_padding);
        }
        end = mq_has(block, field) ? MAX(end, place.offset + place.size) : end;
    }
    if (mq_is_whole(block)) {
        mq_add_if_any(mq_slice(block->span, end, block->length - end), MQ_padding);
    }
}

static void show_exit_block(mq_message_t *message, mq_span_t *data, mq_field_t id,
                            mq_pointers_t pointers)
{
    const mq_place_t *places = mq_places(id, pointers);
    int length = length_at(*data, id, pointers);

    /* A dump may end without the padding that aligns a 64-bit structure. */
    length -= pointers == MQ_POINTERS_64 && id == MQPSXP && mq_left(*data) == length - MQ_WORD
                  ? MQ_WORD
                  : 0;
    mq_struct_t view = mq_view_placed(*data, id, places, length);
    bool manual = id == MQPSXP && adopt_manual_order(&view, pointers);
    mq_struct_t *block = mq_keep(message, &view);

    mq_read_view(data, block);
    add_alignment(block);
    mq_span_t assumed = mq_nowhere(block->span);

    mq_add_string(assumed, MQEXIT_ByteOrder, assumed.form.little_endian ? "little" : "big");
    mq_add_number(assumed, MQEXIT_PointerBits, pointers == MQ_POINTERS_64 ? 64 : 32);
    if (id == MQPSXP) {
        mq_add_string(assumed, MQPSXP_FieldOrder, manual ? "manual" : "header");
    }
    if (id == MQPSXP && mq_has(block, MQPSXP_Feedback)) {
        mq_add_string(assumed, MQPSXP_Effect, effect_of(block));
        check_response(block);
    }
}

static void show_trigger_text(mq_message_t *message, mq_span_t *data)
{
    mq_span_t version = mq_slice(*data, MQ_STRUCID_SIZE, MQ_WORD);
    bool second = g_str_has_suffix(mq_span_text(version).text, "2");
    mq_struct_t view =
        mq_view(*data, MQTMC2, mq_version_length(MQTMC2, 1 + second, MQ_POINTERS_32));
    mq_struct_t *block = mq_keep(message, &view);

    mq_show(block);
    if (mq_check_overrun(*data, block->length)) {
        mq_fault(block, MQTMC2, MQ_EXPERT_suspect, MQRC_TMC_ERROR,
                 "The MQTMC2 needs %d bytes, but only %d are left", block->length, mq_left(*data));
    }
    mq_take(data, block->length);
}

void mq_read_blocks(mq_message_t *message, mq_span_t *data)
{
    mq_pointers_t pointers = MQ_POINTERS_64;
    mq_identity_t found;

    while (identify(*data, &found) && mq_within_limit(*data, MQ_LIMIT_HEADERS)) {
        mq_span_t block = *data;
        int order = mq_preferences.exit_byte_order;

        block.form = mq_form_in_family(block.form, found.ebcdic);
        block.form.little_endian =
            order == MQ_CHOICE_INFER ? found.little_endian : order == MQ_CHOICE_SECOND;
        if (found.structure == MQTMC2) {
            show_trigger_text(message, &block);
        } else {
            pointers = infer_pointers(block, found.structure, pointers);
            show_exit_block(message, &block, found.structure, pointers);
        }
        data->offset = block.offset;
        message->ended = true;
    }
}
