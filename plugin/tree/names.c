/* Builds epan's value tables from the constants, once each.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "tree/names.h"

#include <stdlib.h>
#include <string.h>

#include <wsutil/bits_ctz.h>

static wmem_map_t *new_index(void)
{
    return wmem_map_new(wmem_epan_scope(), g_str_hash, g_str_equal);
}

const mq_constant_t *mq_group(const char *name)
{
    static wmem_map_t *groups;

    if (groups == NULL) {
        groups = new_index();
        for (const mq_constant_t *entry = mq_constants; entry->symbol; entry++) {
            if (entry->role == MQ_ROLE_GROUP) {
                wmem_map_insert(groups, entry->symbol, (void *)(entry + 1));
            }
        }
    }
    const mq_constant_t *group = wmem_map_lookup(groups, name);

    if (group == NULL) {
        ws_error("ibmmq: a field names the missing group %s", name);
    }
    return group;
}

/* Orders by value, then by place in the list of groups. */
typedef struct {
    value_string name;
    unsigned rank;
} ranked_t;

static int compare_ranked(const void *left, const void *right)
{
    const ranked_t *a = left;
    const ranked_t *b = right;

    if (a->name.value != b->name.value) {
        return a->name.value < b->name.value ? -1 : 1;
    }
    return a->rank < b->rank ? -1 : 1;
}

static GArray *sorted_members(const char *groups)
{
    GArray *members = g_array_new(FALSE, FALSE, sizeof(ranked_t));
    char **names = g_strsplit(groups, "|", 0);

    for (char **name = names; *name; name++) {
        FOR_EACH_MEMBER (member, mq_group(*name)) {
            ranked_t ranked = {{(uint32_t)member->value, member->text}, members->len};

            if (member->role == MQ_ROLE_VALUE) {
                g_array_append_val(members, ranked);
            }
        }
    }
    g_strfreev(names);
    g_array_sort(members, compare_ranked);
    return members;
}

static value_string_ext *build_value_names(const char *groups)
{
    GArray *members = sorted_members(groups);
    value_string *names = wmem_alloc0_array(wmem_epan_scope(), value_string, members->len + 1);
    unsigned count = 0;

    for (unsigned i = 0; i < members->len; i++) {
        value_string name = g_array_index(members, ranked_t, i).name;

        if (count == 0 || names[count - 1].value != name.value) {
            names[count++] = name;
        }
    }
    g_array_free(members, TRUE);
    return mq_value_string_ext_new(names, count + 1, groups);
}

value_string_ext *mq_value_names(const char *groups)
{
    static wmem_map_t *built;

    if (built == NULL) {
        built = new_index();
    }
    value_string_ext *names = wmem_map_lookup(built, groups);

    if (names == NULL) {
        names = build_value_names(groups);
        wmem_map_insert(built, groups, names);
    }
    return names;
}

const val64_string *mq_value_names64(const char *groups)
{
    const value_string_ext *narrow = mq_value_names(groups);
    unsigned count = VALUE_STRING_EXT_VS_NUM_ENTRIES(narrow);
    val64_string *names = wmem_alloc0_array(wmem_epan_scope(), val64_string, count + 1);

    for (unsigned i = 0; i < count; i++) {
        value_string name = VALUE_STRING_EXT_VS_P(narrow)[i];

        names[i] = (val64_string){(uint64_t)(int64_t)(int32_t)name.value, name.strptr};
    }
    return names;
}

const value_string *mq_subfield_names(const char *group, uint32_t mask)
{
    wmem_array_t *names = wmem_array_new(wmem_epan_scope(), sizeof(value_string));
    value_string end = {0, NULL};

    FOR_EACH_MEMBER (member, mq_group(group)) {
        uint32_t value = (uint32_t)member->value;
        value_string name = {value >> ws_ctz(mask), member->text};

        if (member->role == MQ_ROLE_VALUE && value != 0 && (value & ~mask) == 0) {
            wmem_array_append_one(names, name);
        }
    }
    wmem_array_append_one(names, end);
    return wmem_array_get_raw(names);
}

/* The subfield that a value lies in, or else the value itself. */
static uint32_t mask_around(const mq_constant_t *group, uint32_t value)
{
    for (; group->role == MQ_ROLE_SUBFIELD; group++) {
        if (value & (uint32_t)group->value) {
            return (uint32_t)group->value;
        }
    }
    return value;
}

static bool is_single_bit(uint32_t value)
{
    return value != 0 && (value & (value - 1)) == 0;
}

bool mq_is_flag_bit(const mq_constant_t *group, const mq_constant_t *member)
{
    return member->role == MQ_ROLE_VALUE &&
           is_single_bit(mask_around(group, (uint32_t)member->value));
}

bool mq_describes_flags(const mq_constant_t *group, const mq_constant_t *member, uint32_t flags)
{
    uint32_t value = (uint32_t)member->value;
    uint32_t mask = mask_around(group, value);

    return member->role == MQ_ROLE_VALUE && value != 0 && (flags & mask) == value &&
           (mask != value || is_single_bit(value) || group->role == MQ_ROLE_SUBFIELD);
}

static void format_flags(char *label, const char *group_name, uint32_t flags)
{
    const mq_constant_t *group = mq_group(group_name);
    const char *separator = " (";

    FOR_EACH_MEMBER (member, group) {
        if (member->role == MQ_ROLE_VALUE && (uint32_t)member->value == flags) {
            g_snprintf(label, ITEM_LABEL_LENGTH, "0x%x = %d (%s)", flags, member->value,
                       member->text);
            return;
        }
    }
    g_snprintf(label, ITEM_LABEL_LENGTH, "0x%x = %u", flags, flags);
    FOR_EACH_MEMBER (member, group) {
        if (mq_describes_flags(group, member, flags)) {
            g_strlcat(label, separator, ITEM_LABEL_LENGTH);
            g_strlcat(label, member->text, ITEM_LABEL_LENGTH);
            separator = ", ";
        }
    }
    g_strlcat(label, separator[0] == ',' ? ")" : "", ITEM_LABEL_LENGTH);
}

/* epan tells a formatter nothing but the value, so each flag group needs a function of its own. */
#define GROUP(name)
#define TEXT_CONSTANT(...)
#define CONSTANT(...)
#define ALIAS(...)
#define LABELLED(...)
#define SUBFIELD(...)

#define FLAG_GROUP(name)                                                                           \
    static void format_##name(char *label, uint32_t flags)                                         \
    {                                                                                              \
        format_flags(label, #name, flags);                                                         \
    }
#include "fields/constants.def"
#undef FLAG_GROUP

mq_flag_formatter_t mq_flag_formatter(const char *group)
{
    static const struct {
        const char *group;
        mq_flag_formatter_t format;
    } formatters[] = {
#define FLAG_GROUP(name) {#name, format_##name},
#include "fields/constants.def"
    };

    for (size_t i = 0; i < G_N_ELEMENTS(formatters); i++) {
        if (strcmp(formatters[i].group, group) == 0) {
            return formatters[i].format;
        }
    }
    ws_error("ibmmq: a field names the missing flag group %s", group);
}

const char *mq_text_name(const mq_constant_t *group, const char *text)
{
    FOR_EACH_MEMBER (member, group) {
        if (strcmp(member->text, text) == 0) {
            return member->symbol;
        }
    }
    return NULL;
}
