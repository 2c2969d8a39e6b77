/* Reads the fields of a structure.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "tree/structure.h"

#include <string.h>

mq_struct_t mq_view_placed(mq_span_t span, mq_field_t id, const mq_place_t *places, int length)
{
    mq_bytes_t fixed = mq_bytes(mq_first(span, length));

    return (mq_struct_t){span, places, fixed.data, id, length, fixed.length, false};
}

int64_t mq_load(const uint8_t *bytes, int size, const mq_row_t *row, bool little_endian)
{
    bool little = little_endian && !row->big_endian;

    if (size == MQ_WORD) {
        int32_t word = mq_load_int32(bytes, little);
        return row->kind == MQ_KIND_INT ? word : (int64_t)(uint32_t)word;
    }
    return (int64_t)mq_load_unsigned(bytes, size, little);
}

int64_t mq_long(const mq_struct_t *structure, mq_field_t field)
{
    const mq_row_t *row = &mq_rows[field];
    const uint8_t *bytes = mq_raw(structure, field);
    int size = row->times ? row->size : structure->places[field - structure->id].size;

    return bytes ? mq_load(bytes, size, row, structure->span.form.little_endian) : 0;
}

/* An eye-catcher may be in ASCII when the text after it is in EBCDIC. */
static mq_form_t form_of(const mq_struct_t *structure, mq_field_t field)
{
    const uint8_t *bytes = field == MQ_STRUCID_OF(structure->id) ? mq_raw(structure, field) : NULL;

    return bytes && mq_is_ebcdic(structure->span.form) && g_ascii_isupper(*bytes) &&
                   strcmp(mq_rows[field].name, "StrucId") == 0
               ? mq_form_in_family(structure->span.form, false)
               : structure->span.form;
}

const char *mq_text(const mq_struct_t *structure, mq_field_t field)
{
    const uint8_t *bytes = mq_raw(structure, field);
    wmem_allocator_t *pool = structure->span.pdu->pool;
    int size = mq_rows[field].size;

    if (bytes == NULL) {
        return "";
    }
    char *plain = wmem_alloc(pool, (size_t)size + 1);

    return mq_copy_plain_field(plain, bytes, size, structure->span.form)
               ? plain
               : mq_decode_field(pool, bytes, size, form_of(structure, field)).text;
}

bool mq_is_blank(const mq_struct_t *structure, mq_field_t field)
{
    const uint8_t *bytes = mq_raw(structure, field);

    return bytes == NULL || *bytes == 0 || *bytes == mq_blank_of(structure->span.form);
}

mq_span_t mq_field_span(const mq_struct_t *structure, mq_field_t field)
{
    mq_place_t place = mq_place_in(structure, field);
    mq_span_t span = mq_slice(structure->span, place.offset, place.size);

    span.form = form_of(structure, field);
    return span;
}

typedef struct {
    const header_field_info *info;
    proto_item *found;
} search_t;

static void match_child(proto_node *child, void *data)
{
    search_t *search = data;

    if (search->found == NULL && mq_item_is(child, search->info)) {
        search->found = child;
    }
}

proto_item *mq_item_of(const mq_struct_t *structure, mq_field_t field)
{
    search_t search = {mq_info(field), NULL};

    if (structure->span.pdu->visible) {
        proto_tree_children_foreach(structure->span.tree, match_child, &search);
    }
    return search.found ? search.found : structure->span.tree;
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
