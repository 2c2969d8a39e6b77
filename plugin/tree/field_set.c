/* Registers and deregisters fields while Wireshark runs.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "tree/field_set.h"

bool mq_is_taken(const mq_field_set_t *set, const char *name)
{
    const header_field_info *info = proto_registrar_get_byname(name);

    return info && g_strcmp0(info->blurb, set->about) != 0;
}

const header_field_info *mq_set_field(mq_field_set_t *set, const char *name, const char *label,
                                      mq_kind_t kind)
{
    const header_field_info *info = proto_registrar_get_byname(name);

    if (info) {
        return mq_is_taken(set, name) ? NULL : info;
    }
    /* epan frees the strings of a field that is deregistered. */
    mq_row_t row = {.label = g_strdup(label), .about = g_strdup(set->about), .kind = kind};
    hf_register_info *entry = g_new(hf_register_info, 1);

    *entry = mq_describe_field(g_strdup(name), &row);
    mq_register_fields(entry, 1);
    set->entries = set->entries ? set->entries : g_ptr_array_new();
    g_ptr_array_add(set->entries, entry);
    return &entry->hfinfo;
}

bool mq_wants_any_in(const mq_field_set_t *set, mq_span_t span)
{
    for (unsigned i = 0; set->entries && i < set->entries->len; i++) {
        if (mq_wants_info(span, &((const hf_register_info *)set->entries->pdata[i])->hfinfo)) {
            return true;
        }
    }
    return false;
}

void mq_clear_field_set(mq_field_set_t *set)
{
    for (unsigned i = 0; set->entries && i < set->entries->len; i++) {
        hf_register_info *entry = set->entries->pdata[i];

        proto_deregister_field(mq_protocol, entry->hfinfo.id);
        proto_add_deregistered_data(entry);
    }
    g_clear_pointer(&set->entries, g_ptr_array_unref);
}
