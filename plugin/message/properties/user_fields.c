/* Registers ibmmq.usr.amount for the property usr.amount, anew whenever the table changes.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "message/properties/user_fields.h"

#include <epan/uat.h>

#include "message/value.h"
#include "tree/field_set.h"

typedef struct {
    char *property;
    unsigned kind;
} row_t;

static const value_string kinds[] = {
    {MQ_KIND_TEXT, "string"},
    {MQ_KIND_INT64, "integer"},
    {MQ_KIND_REAL, "float"},
    {MQ_KIND_BOOLEAN, "boolean"},
    {MQ_KIND_BYTES, "bytes"},
    {MQ_KIND_TIME, "time"},
    {0, NULL},
};

static row_t *rows;
static unsigned row_count;
static mq_field_set_t fields = {"A property, typed by the preferences", NULL};
static GHashTable *by_property; /* full name -> header_field_info */

UAT_CSTRING_CB_DEF(row, property, row_t)
UAT_VS_DEF(row, kind, row_t, unsigned, MQ_KIND_TEXT, "string")

/* As in MQ, a name without a folder is in usr. */
static char *full_name(const char *property)
{
    return g_strconcat(strchr(property, '.') ? "" : "usr.", property, NULL);
}

static char *filter_name(const char *property)
{
    char *full = full_name(property);
    char *name = g_strconcat("ibmmq.", full, NULL);

    g_free(full);
    return g_strcanon(ascii_strdown_inplace(name), G_CSET_a_2_z G_CSET_DIGITS "._", '_');
}

static char *why_unusable(const char *property)
{
    char *name = filter_name(property);
    char *why = NULL;

    if (strstr(name, "..") || g_str_has_suffix(name, ".")) {
        why = g_strdup_printf("\"%s\" is not a property name such as usr.amount", property);
    } else if (mq_is_taken(&fields, name)) {
        why = g_strdup_printf("%s is a field already", name);
    }
    g_free(name);
    return why;
}

static mq_table_bool check_row(void *record, char **error)
{
    row_t *row = record;

    *error = why_unusable(row->property ? g_strstrip(row->property) : "");
    return *error == NULL;
}

static void *copy_row(void *to, const void *from, size_t size _U_)
{
    const row_t *row = from;

    *(row_t *)to = (row_t){g_strdup(row->property), row->kind};
    return to;
}

static void free_row(void *record)
{
    g_free(((row_t *)record)->property);
}

static void deregister_fields(void)
{
    mq_clear_field_set(&fields);
    g_clear_pointer(&by_property, g_hash_table_destroy);
}

static void register_field(const row_t *row)
{
    char *name = filter_name(row->property);
    char *property = full_name(row->property);

    g_hash_table_insert(by_property, property,
                        (void *)mq_set_field(&fields, name, property, (mq_kind_t)row->kind));
    g_free(name);
}

static void register_fields(void)
{
    deregister_fields();
    if (row_count == 0) {
        return;
    }
    by_property = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned i = 0; i < row_count; i++) {
        register_field(&rows[i]);
    }
}

void mq_register_user_fields(module_t *module)
{
    static uat_field_t columns[] = {
        UAT_FLD_CSTRING(row, property, "Property", "Its full name, such as usr.amount"),
        UAT_FLD_VS(row, kind, "Type", kinds, "The type of the field"),
        UAT_END_FIELDS,
    };
    uat_t *table = uat_new("IBM MQ property fields", sizeof(row_t), "ibmmq_properties", true, &rows,
                           &row_count, UAT_AFFECTS_DISSECTION | UAT_AFFECTS_FIELDS, NULL, copy_row,
                           check_row, free_row, register_fields, deregister_fields, columns);

    prefs_register_uat_preference(module, "properties", "Property fields",
                                  "Gives a property a typed field: usr.amount becomes "
                                  "ibmmq.usr.amount",
                                  table);
}

bool mq_wants_user_fields(mq_span_t span)
{
    return mq_wants_any_in(&fields, span);
}

void mq_add_user_field(mq_span_t span, const char *property, const char *value)
{
    const header_field_info *info = by_property ? g_hash_table_lookup(by_property, property) : NULL;

    if (info) {
        mq_put_parsed(span, info, value);
    }
}
