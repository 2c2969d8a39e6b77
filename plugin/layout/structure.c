/* One loop over a structure's rows turns it into a tree.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "layout/structure.h"

#include <string.h>

#include "layout/expert.h"
#include "layout/identify.h"
#include "layout/names.h"
#include "layout/secret.h"

mq_struct_t mq_view_placed(mq_span_t span, mq_field_t id, const mq_place_t *places, int length)
{
    mq_bytes_t fixed = mq_bytes(mq_first(span, length));

    return (mq_struct_t){span, places, fixed.data, id, length, fixed.length, false};
}

static int64_t load(const uint8_t *bytes, int size, const mq_row_t *row, bool little_endian)
{
    bool little = little_endian && !row->big_endian;
    uint64_t value = 0;

    if (size == MQ_WORD) {
        int32_t word = mq_load_int32(bytes, little);

        return row->kind == MQ_KIND_INT ? word : (int64_t)(uint32_t)word;
    }
    for (int i = 0; i < size; i++) {
        value = value << 8 | bytes[little ? size - 1 - i : i];
    }
    return (int64_t)value;
}

const uint8_t *mq_raw(const mq_struct_t *structure, mq_field_t field)
{
    return mq_has(structure, field)
               ? structure->bytes + structure->places[field - structure->id].offset
               : NULL;
}

int64_t mq_long(const mq_struct_t *structure, mq_field_t field)
{
    const mq_row_t *row = &mq_rows[field];
    const uint8_t *bytes = mq_raw(structure, field);
    int size = row->times ? row->size : structure->places[field - structure->id].size;

    return bytes ? load(bytes, size, row, structure->span.form.little_endian) : 0;
}

int32_t mq_int(const mq_struct_t *structure, mq_field_t field)
{
    return (int32_t)mq_long(structure, field);
}

const char *mq_text(const mq_struct_t *structure, mq_field_t field)
{
    const uint8_t *bytes = mq_raw(structure, field);
    mq_span_t span = structure->span;

    return bytes ? mq_decode_field(span.pdu->pool, bytes, mq_rows[field].size, span.form).text : "";
}

bool mq_is_blank(const mq_struct_t *structure, mq_field_t field)
{
    const uint8_t *bytes = mq_raw(structure, field);

    return bytes == NULL || *bytes == 0 ||
           *bytes == (mq_is_ebcdic(structure->span.form) ? mq_ebcdic(' ') : ' ');
}

mq_span_t mq_field_span(const mq_struct_t *structure, mq_field_t field)
{
    mq_place_t place = structure->places[field - structure->id];

    return mq_slice(structure->span, place.offset, place.size);
}

proto_item *mq_item_of(const mq_struct_t *structure, mq_field_t field)
{
    proto_tree *tree = structure->span.tree;

    if (structure->span.pdu->visible) {
        for (proto_node *child = tree->first_child; child; child = child->next) {
            if (PNODE_FINFO(child) && PNODE_FINFO(child)->hfinfo == mq_info(field)) {
                return child;
            }
        }
    }
    return tree;
}

mq_struct_t mq_charv(const mq_struct_t *owner, mq_field_t field)
{
    mq_span_t span = mq_field_span(owner, field);
    bool wide = mq_left(span) > mq_place(MQCHARV).size;
    const mq_place_t *places = mq_places(MQCHARV, wide ? MQ_POINTERS_64 : MQ_POINTERS_32);

    return mq_view_placed(span, MQCHARV, places, mq_has(owner, field) ? places[0].size : 0);
}

mq_span_t mq_charv_string(const mq_struct_t *owner, mq_field_t field)
{
    mq_struct_t charv = mq_charv(owner, field);
    int32_t offset = mq_int(&charv, MQCHARV_VSOffset);
    int32_t length = mq_int(&charv, MQCHARV_VSLength);
    int32_t buffer = mq_int(&charv, MQCHARV_VSBufSize);
    int32_t ccsid = mq_int(&charv, MQCHARV_VSCCSID);
    mq_span_t string = mq_from(owner->span, offset);

    if (length == MQVS_NULL_TERMINATED) {
        mq_bytes_t bytes = mq_bytes(string);
        const uint8_t *nul = memchr(bytes.data, 0, (size_t)bytes.length);

        length = nul ? (int)(nul - bytes.data) + 1 : 0;
    } else if (buffer > 0 && buffer < length) {
        length = buffer; /* a reply tells the full length of what it truncated */
    }
    if (ccsid > 0) {
        string.form = mq_form(ccsid, string.form.little_endian);
    }
    return mq_first(string, offset >= owner->length && length <= mq_left(string) ? length : 0);
}

static void note_invalid(mq_span_t span, proto_item *item, mq_field_t field, int invalid_at)
{
    mq_expert(span, item, MQ_EXPERT_invalid_character,
              "%s: byte 0x%02x at offset %d is not valid in CCSID %d", mq_info(field)->name,
              mq_bytes(span).data[invalid_at], invalid_at, span.form.ccsid);
}

static proto_item *put_text(mq_span_t span, mq_field_t field, const char *text)
{
    const mq_constant_t *names = mq_registered[field].text_names;
    proto_item *item = mq_add_string(span, field, text);
    const char *name = names && span.pdu->visible ? mq_text_name(names, text) : NULL;

    if (name) {
        proto_item_set_text(item, "%s: %s (%s)", mq_info(field)->name, text, name);
    }
    return item;
}

static bool surely_valid(mq_bytes_t bytes, mq_form_t form)
{
    return mq_is_total(form) ||
           (mq_family(form) != MQ_FAMILY_UTF16 && mq_family(form) != MQ_FAMILY_UTF32 &&
            !mq_is_ebcdic(form) && mq_is_ascii(bytes.data, bytes.length));
}

proto_item *mq_add_text(mq_span_t span, mq_field_t field)
{
    mq_bytes_t bytes = mq_bytes(span);

    if (!mq_wants(span, field) && surely_valid(bytes, span.form)) {
        return NULL;
    }
    mq_decoded_t decoded = mq_decode_field(span.pdu->pool, bytes.data, bytes.length, span.form);
    proto_item *item = put_text(span, field, decoded.text);

    if (decoded.invalid_at != MQ_ALL_VALID && !mq_may_be_cut(span)) {
        note_invalid(span, item, field, decoded.invalid_at);
    }
    return item;
}

static void show_numbers(mq_span_t span, mq_field_t field, const uint8_t *bytes)
{
    const mq_row_t *row = &mq_rows[field];
    int size = row->times ? row->size : mq_left(span);

    for (int offset = 0; offset < mq_left(span); offset += size) {
        mq_add_number(mq_slice(span, offset, size), field,
                      load(bytes + offset, size, row, span.form.little_endian));
    }
}

static void show_value(mq_span_t span, mq_field_t field, const uint8_t *bytes)
{
    const mq_row_t *row = &mq_rows[field];

    switch (row->kind) {
    case MQ_KIND_FLAGS:
        mq_add_flags(span, field, (uint32_t)load(bytes, row->size, row, span.form.little_endian));
        break;
    case MQ_KIND_TEXT:
        mq_add_text(span, field);
        break;
    case MQ_KIND_SECRET:
        mq_add_secret(span, field, MQ_SECRET_CLEAR);
        break;
    case MQ_KIND_BYTES:
        mq_add(span, field);
        break;
    default:
        show_numbers(span, field, bytes);
    }
}

void mq_show_field(mq_span_t span, mq_field_t field)
{
    mq_span_t place = mq_first(span, mq_rows[field].size);
    mq_bytes_t bytes = mq_bytes(place);

    if (span.tree && bytes.length == mq_rows[field].size) {
        show_value(place, field, bytes.data);
    }
}

static void show_charv(const mq_struct_t *owner, mq_field_t field)
{
    mq_struct_t charv = mq_charv(owner, field);
    mq_span_t string = mq_charv_string(owner, field);

    if (mq_wants(string, field)) {
        proto_item *item = mq_put_string(charv.span, mq_info(field), mq_span_text(string).text);

        charv.span = mq_under(charv.span, item, field);
    }
    for (mq_field_t part = MQCHARV_VSPtr; part <= MQCHARV_VSCCSID; part++) {
        mq_add_number(mq_field_span(&charv, part), part, mq_long(&charv, part));
    }
    if (mq_left(string) > 0) {
        string.tree = charv.span.tree;
        mq_check_ccsid(string, mq_add_text(string, MQCHARV_String));
    }
}

static bool wants_field_or_bit(mq_field_t field)
{
    const mq_registered_t *registered = &mq_registered[field];

    for (int i = 0; i <= registered->bit_count; i++) {
        if (registered->entry[i].hfinfo.ref_type != HF_REF_TYPE_NONE) {
            return true;
        }
    }
    return false;
}

/* Expert items must not depend on the tree, so fields that may earn one are always visited. */
static bool needs_visit(const mq_struct_t *structure, mq_field_t field, bool check_text)
{
    mq_kind_t kind = mq_rows[field].kind;

    if (kind >= MQ_KIND_SECRET || (structure->span.tree && wants_field_or_bit(field))) {
        return true;
    }
    if (kind == MQ_KIND_TEXT && check_text && mq_has(structure, field)) {
        mq_bytes_t bytes = {mq_raw(structure, field), mq_rows[field].size};

        return !surely_valid(bytes, structure->span.form);
    }
    return false;
}

void mq_show(mq_struct_t *structure)
{
    mq_field_t id = structure->id;
    mq_field_t end = mq_end_of(id);
    bool visible = structure->span.pdu->visible;
    bool check_text = !mq_is_total(structure->span.form);

    structure->span.tree = mq_open(mq_first(structure->span, structure->length), id).tree;
    for (mq_field_t field = id + 1; field < end; field++) {
        if (!(visible || needs_visit(structure, field, check_text)) || !mq_has(structure, field)) {
            continue;
        }
        if (mq_rows[field].kind == MQ_KIND_CHARV) {
            show_charv(structure, field);
        } else {
            show_value(mq_field_span(structure, field), field, mq_raw(structure, field));
        }
    }
}
