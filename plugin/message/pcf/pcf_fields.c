/* Registers the fields of PCF parameters from their constants.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "message/pcf/pcf_fields.h"

#include "tree/item.h"
#include "tree/names.h"

#define PREFIX "ibmmq.pcf"
#define ID_LIMIT 9001

typedef struct parameter {
    hf_register_info entry;
    struct parameter *alias; /* another name for the same id */
} parameter_t;

typedef struct {
    const char *groups;
    mq_kind_t kind;
} naming_t;

static parameter_t *parameters[ID_LIMIT];

static const parameter_t *find(int32_t id)
{
    return id > 0 && id < ID_LIMIT ? parameters[id] : NULL;
}

static void register_parameter(const mq_constant_t *constant, mq_row_t row)
{
    parameter_t *parameter = wmem_new0(wmem_epan_scope(), parameter_t);
    parameter_t **slot = &parameters[constant->value];

    row.name = constant->symbol;
    parameter->entry = mq_describe_field(mq_filter_name(PREFIX, constant->symbol), &row);
    mq_register_fields(&parameter->entry, 1);
    while (*slot) {
        slot = &(*slot)->alias;
    }
    *slot = parameter;
}

static void register_group(const char *group, mq_kind_t kind, mq_role_t role)
{
    static const naming_t namings[] = {
#define VALUES_OF(id, groups) [id] = {groups, MQ_KIND_INT},
#define BITS_OF(id, group) [id] = {group, MQ_KIND_FLAGS},
#include "fields/parameter_values.def"
    };

    FOR_EACH_MEMBER (member, mq_group(group)) {
        size_t id = (size_t)member->value;
        bool named = kind == MQ_KIND_INT64 && id < G_N_ELEMENTS(namings) && namings[id].groups;

        if (member->role == role && id > 0 && id < ID_LIMIT) {
            register_parameter(
                member, named ? (mq_row_t){.kind = namings[id].kind, .names = namings[id].groups}
                              : (mq_row_t){.kind = kind});
        }
    }
}

void mq_register_pcf_fields(void)
{
    static const naming_t groups[] = {
        {"MQIA", MQ_KIND_INT64},   {"MQIACF", MQ_KIND_INT64},   {"MQIACH", MQ_KIND_INT64},
        {"MQIAMO", MQ_KIND_INT64}, {"MQIAMO64", MQ_KIND_INT64}, {"MQCA", MQ_KIND_TEXT},
        {"MQCACF", MQ_KIND_TEXT},  {"MQCACH", MQ_KIND_TEXT},    {"MQCAMO", MQ_KIND_TEXT},
        {"MQBACF", MQ_KIND_BYTES}, {"MQGACF", MQ_KIND_MARKER},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(groups); i++) {
        register_group(groups[i].groups, groups[i].kind, MQ_ROLE_VALUE);
        register_group(groups[i].groups, groups[i].kind, MQ_ROLE_ALIAS);
    }
}

const char *mq_parameter_name(int32_t id)
{
    return find(id) ? find(id)->entry.hfinfo.name : NULL;
}

proto_item *mq_add_parameter_value(mq_span_t span, int32_t id, mq_value_t value)
{
    const parameter_t *parameter = find(id);
    proto_item *item = parameter ? mq_put_value(span, &parameter->entry.hfinfo, value) : NULL;

    while (parameter && (parameter = parameter->alias) != NULL) {
        proto_item_set_hidden(mq_put_value(span, &parameter->entry.hfinfo, value));
    }
    return item;
}

const char *mq_parameter_value_name(int32_t id, int64_t value)
{
    const header_field_info *info = find(id) ? &find(id)->entry.hfinfo : NULL;

    return info && info->type == FT_INT32 && value == (int32_t)value
               ? try_val_to_str_ext((uint32_t)value, (value_string_ext *)info->strings)
               : NULL;
}

const char *mq_parameter_text(wmem_allocator_t *pool, int32_t id, int64_t value)
{
    const char *name = mq_parameter_value_name(id, value);

    return name ? wmem_strdup_printf(pool, "%s (%" PRId64 ")", name, value)
                : wmem_strdup_printf(pool, "%" PRId64, value);
}
