/* Reads PCF parameters. Each is a fixed part and a run of equal values, described by one row.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "message/pcf/pcf_parameters.h"

#include "message/pcf/pcf_fields.h"
#include "message/pcf/pcf_labels.h"
#include "message/pcf/pcf_values.h"
#include "tree/expert.h"
#include "tree/label.h"
#include "tree/show.h"

#define NONE MQ_FIELD_COUNT

/* Every parameter starts with these three. */
#define LENGTH_OF(id) ((mq_field_t)((id) + 2))
#define PARAMETER_OF(id) ((mq_field_t)((id) + 3))

typedef struct {
    mq_field_t id;
    int32_t reason;
    mq_field_t value;  /* in the fixed part, or else repeated after it */
    mq_field_t count;  /* if there may be several */
    mq_field_t length; /* of a string */
    mq_field_t ccsid;
    bool is_filter;
} kind_t;

/* MQ has no reason codes of their own for the 64-bit types. */
static const kind_t kinds[] = {
    [MQCFT_INTEGER] = {MQCFIN, MQRC_CFIN_ERROR, MQCFIN_Value, NONE, NONE, NONE, false},
    [MQCFT_INTEGER64] = {MQCFIN64, MQRC_CFIN_ERROR, MQCFIN64_Value, NONE, NONE, NONE, false},
    [MQCFT_INTEGER_LIST] = {MQCFIL, MQRC_CFIL_ERROR, MQCFIL_Values, MQCFIL_Count, NONE, NONE,
                            false},
    [MQCFT_INTEGER64_LIST] = {MQCFIL64, MQRC_CFIL_ERROR, MQCFIL64_Values, MQCFIL64_Count, NONE,
                              NONE, false},
    [MQCFT_STRING] = {MQCFST, MQRC_CFST_ERROR, MQCFST_String, NONE, MQCFST_StringLength,
                      MQCFST_CodedCharSetId, false},
    [MQCFT_STRING_LIST] = {MQCFSL, MQRC_CFSL_ERROR, MQCFSL_Strings, MQCFSL_Count,
                           MQCFSL_StringLength, MQCFSL_CodedCharSetId, false},
    [MQCFT_BYTE_STRING] = {MQCFBS, MQRC_CFBS_ERROR, MQCFBS_String, NONE, MQCFBS_StringLength, NONE,
                           false},
    [MQCFT_INTEGER_FILTER] = {MQCFIF, MQRC_CFIF_ERROR, MQCFIF_FilterValue, NONE, NONE, NONE, true},
    [MQCFT_STRING_FILTER] = {MQCFSF, MQRC_CFSF_ERROR, MQCFSF_FilterValue, NONE,
                             MQCFSF_FilterValueLength, MQCFSF_CodedCharSetId, true},
    [MQCFT_BYTE_STRING_FILTER] = {MQCFBF, MQRC_CFBF_ERROR, MQCFBF_FilterValue, NONE,
                                  MQCFBF_FilterValueLength, NONE, true},
    [MQCFT_GROUP] = {MQCFGR, MQRC_CFGR_ERROR, NONE, NONE, NONE, NONE, false},
};

static const kind_t unknown_kind = {MQCFXX, MQRC_PCF_ERROR, NONE, NONE, NONE, NONE, false};

typedef struct {
    mq_pcf_t *pcf;
    const kind_t *kind;
    mq_struct_t fixed;
    mq_parameter_t record; /* has no name under MQCFT_USER, where ids are the application's */
    int32_t reason;
    bool is_element;
} parameter_t;

bool mq_is_parameter_type(int32_t type)
{
    return type > 0 && type < (int32_t)G_N_ELEMENTS(kinds) && kinds[type].reason != MQRC_NONE;
}

void mq_show_as_number(const mq_struct_t *structure, mq_field_t field)
{
    if (structure->span.pdu->visible && mq_has(structure, field)) {
        proto_item_set_text(mq_item_of(structure, field), "%s: %d", mq_rows[field].name,
                            mq_int(structure, field));
    }
}

static void read_value(parameter_t *parameter, mq_span_t span, int index)
{
    const kind_t *kind = parameter->kind;
    const mq_struct_t *fixed = &parameter->fixed;
    mq_field_t operator_field = PARAMETER_OF(fixed->id) + 1;
    mq_pcf_values_t values = {
        .record = &parameter->record,
        .fixed = fixed,
        .field = kind->value,
        .relation = kind->is_filter
                        ? mq_named(span.pdu->pool, operator_field, mq_int(fixed, operator_field))
                        : NULL,
        .is_element = parameter->is_element,
        .count = kind->count == NONE ? 0 : mq_int(fixed, kind->count),
    };

    mq_read_pcf_value(&values, span, index);
}

static int32_t size_of_value(const parameter_t *parameter)
{
    const kind_t *kind = parameter->kind;

    if (kind->length != NONE) {
        return mq_int(&parameter->fixed, kind->length);
    }
    return mq_rows[kind->value].kind == MQ_KIND_INT64 ? 2 * MQ_WORD : MQ_WORD;
}

static void check_room(parameter_t *parameter, int32_t count, int32_t size)
{
    const kind_t *kind = parameter->kind;
    mq_struct_t *fixed = &parameter->fixed;
    int64_t room = (int64_t)mq_int(fixed, LENGTH_OF(kind->id)) - fixed->length;
    int64_t needed = (int64_t)count * size;
    mq_field_t field = kind->count == NONE || size < 0 ? kind->length : kind->count;

    if (count < 0 || size < 0 || needed > room || (kind->length == NONE && needed != room)) {
        mq_fault(fixed, field, MQ_EXPERT_length, parameter->reason,
                 "%s is %d, which calls for %" PRId64 " bytes, but StrucLength leaves %" PRId64,
                 mq_rows[field].name, mq_int(fixed, field), needed, room);
    }
}

static void read_values(parameter_t *parameter, mq_span_t *rest)
{
    const kind_t *kind = parameter->kind;
    mq_struct_t *fixed = &parameter->fixed;
    int32_t count = kind->count == NONE ? 1 : mq_int(fixed, kind->count);
    int32_t size = size_of_value(parameter);
    int32_t ccsid = kind->ccsid == NONE ? 0 : mq_int(fixed, kind->ccsid);

    check_room(parameter, count, size);
    rest->form = ccsid > 0 ? mq_form(ccsid, rest->form.little_endian) : rest->form;
    if (kind->ccsid != NONE) {
        mq_check_ccsid(*rest, mq_item_of(fixed, kind->ccsid));
    }
    if (kind->count == NONE) {
        size = CLAMP(size, 0, mq_captured(*rest));
    } else if (size <= 0) {
        return;
    }
    for (int i = 0;
         i < count && size <= mq_captured(*rest) && mq_within_limit(*rest, MQ_LIMIT_VALUES); i++) {
        read_value(parameter, mq_take(rest, size), i);
    }
}

static void read_content(parameter_t *parameter, mq_span_t rest)
{
    const kind_t *kind = parameter->kind;
    mq_struct_t *fixed = &parameter->fixed;

    if (kind->id == MQCFGR) {
        proto_item_set_hidden(mq_add_parameter_value(
            mq_first(fixed->span, fixed->length), parameter->record.name ? parameter->record.id : 0,
            (mq_value_t){.type = MQ_VALUE_NULL}));
    } else if (kind->id == MQCFXX) {
        mq_fault(fixed, MQCFXX_Type, MQ_EXPERT_suspect, parameter->reason,
                 "Type is %d, which is no known type of parameter", parameter->record.type);
    } else if (mq_rows[kind->value].size > 0) {
        read_value(parameter, mq_field_span(fixed, kind->value), 0);
    } else {
        read_values(parameter, &rest);
    }
    mq_add_if_any(rest, kind->length != NONE && !fixed->faulted ? MQ_padding : MQ_undecoded);
}

/* False if StrucLength cannot lead to the next parameter. */
static bool check_length(parameter_t *parameter)
{
    mq_struct_t *fixed = &parameter->fixed;
    mq_field_t field = LENGTH_OF(fixed->id);
    int32_t length = mq_int(fixed, field);
    bool variable =
        parameter->kind->length != NONE || parameter->kind->count != NONE || fixed->id == MQCFXX;

    if (length < fixed->length || length % MQ_WORD != 0 || (!variable && length != fixed->length)) {
        mq_fault(fixed, field, MQ_EXPERT_length, parameter->reason, "StrucLength is %d, not %s%d",
                 length, variable ? "a multiple of 4 from " : "", fixed->length);
    } else if (mq_check_overrun(fixed->span, length)) {
        mq_fault(fixed, field, MQ_EXPERT_length, parameter->pcf->length_reason,
                 "StrucLength is %d, but only %d bytes are left", length, mq_left(fixed->span));
    }
    return length >= fixed->length && length <= mq_left(fixed->span);
}

static void show_fixed(parameter_t *parameter)
{
    mq_struct_t *fixed = &parameter->fixed;
    mq_parameter_t *record = &parameter->record;

    mq_show(fixed);
    record->id = mq_int(fixed, PARAMETER_OF(fixed->id));
    parameter->is_element = parameter->pcf->has_elements && record->id < MQIAMO_AVG_BATCH_SIZE;
    if (parameter->is_element || mq_int(parameter->pcf->header, MQCFH_Type) == MQCFT_USER) {
        mq_show_as_number(fixed, PARAMETER_OF(fixed->id));
    } else {
        record->name = mq_parameter_name(record->id);
    }
    if (parameter->is_element) {
        proto_item_set_hidden(mq_add_number(mq_field_span(fixed, PARAMETER_OF(fixed->id)),
                                            MQMONITOR_Element, record->id));
    }
    if (fixed->span.pdu->visible) {
        mq_label(fixed->span,
                 record->name
                     ? record->name
                     : wmem_strdup_printf(fixed->span.pdu->pool, "%s%d",
                                          parameter->is_element ? "element " : "", record->id));
    }
}

static void read_members(mq_pcf_t *pcf, mq_span_t *at, mq_struct_t *holder, int depth);

/* NOLINTNEXTLINE(misc-no-recursion): bounded by MQ_MOST_NESTING */
static void read_group(parameter_t *group, mq_span_t *at)
{
    mq_span_t members = *at;

    members.tree = group->fixed.span.tree;
    if (group->record.depth + 1 >= MQ_MOST_NESTING) {
        mq_limit_reached(members, "nested groups", MQ_MOST_NESTING);
        group->pcf->stopped = true;
        return;
    }
    const mq_message_t *message = group->pcf->message;
    unsigned first = message ? wmem_array_get_count(message->parameters) : 0;

    read_members(group->pcf, &members, &group->fixed, group->record.depth + 1);
    at->offset = members.offset;
    if (message && group->record.name && at->pdu->visible) {
        mq_label(members, mq_group_title(at->pdu->pool, mq_parameters_of(message, first)));
    }
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void read_parameter(parameter_t *parameter, mq_span_t *at)
{
    mq_pcf_t *pcf = parameter->pcf;
    mq_struct_t *fixed = &parameter->fixed;

    show_fixed(parameter);
    pcf->stopped = !check_length(parameter);
    int32_t stated = mq_int(fixed, LENGTH_OF(fixed->id));
    mq_span_t rest = mq_first(mq_rest(fixed), MAX(stated, fixed->length) - fixed->length);

    read_content(parameter, rest);
    at->offset = rest.end;
    pcf->damaged |= fixed->faulted;
    if (pcf->message) {
        mq_collect(at->pdu, &pcf->message->parameters, &parameter->record,
                   sizeof parameter->record);
    }
    if (fixed->id == MQCFGR && !pcf->stopped) {
        read_group(parameter, at);
    }
    mq_end_subtree(fixed->span, *at);
}

static void report_missing(mq_pcf_t *pcf, mq_struct_t *holder, mq_field_t count_field, int found)
{
    bool in_header = holder == pcf->header;
    int32_t reason = in_header || pcf->message == NULL ? pcf->length_reason : MQRC_CFGR_ERROR;

    mq_fault_on(in_header ? pcf->container : holder, mq_item_of(holder, count_field), count_field,
                MQ_EXPERT_length, reason, "ParameterCount is %d, but the data holds %d",
                mq_int(holder, count_field), found);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void read_members(mq_pcf_t *pcf, mq_span_t *at, mq_struct_t *holder, int depth)
{
    mq_field_t count_field = depth == 0 ? MQCFH_ParameterCount : MQCFGR_ParameterCount;
    int32_t count = mq_int(holder, count_field);

    if (count < 0 && depth > 0) {
        report_missing(pcf, holder, count_field, 0);
    }
    for (int i = 0; i < count && !pcf->stopped; i++) {
        int32_t type = mq_word(*at, 0);
        const kind_t *kind = mq_is_parameter_type(type) ? &kinds[type] : &unknown_kind;
        parameter_t parameter = {pcf,
                                 kind,
                                 mq_view(*at, kind->id, mq_place(kind->id).size),
                                 {.type = type, .depth = depth},
                                 pcf->message ? kind->reason : MQRC_NONE,
                                 false};

        if (mq_check_overrun(*at, parameter.fixed.length)) {
            report_missing(pcf, holder, count_field, i);
        } else if (!mq_is_whole(&parameter.fixed) && parameter.fixed.present > 0) {
            mq_show(&parameter.fixed);
        }
        pcf->stopped = !mq_is_whole(&parameter.fixed) || !mq_within_limit(*at, MQ_LIMIT_PARAMETERS);
        if (!pcf->stopped) {
            read_parameter(&parameter, at);
        }
    }
}

/* Resource statistics name their class and type, and number their figures as they like. */
static bool has_elements(mq_span_t at)
{
    bool has_class = false;
    bool has_type = false;

    while (mq_word(at, mq_place(MQCFXX_StrucLength).offset) >= mq_place(MQCFXX).size) {
        int32_t id = mq_word(at, mq_place(MQCFXX_Parameter).offset);

        has_class |= id == MQIAMO_MONITOR_CLASS;
        has_type |= id == MQIAMO_MONITOR_TYPE;
        mq_take(&at, mq_word(at, mq_place(MQCFXX_StrucLength).offset));
    }
    return has_class && has_type;
}

void mq_read_parameters(mq_pcf_t *pcf, mq_span_t *at)
{
    pcf->has_elements = mq_int(pcf->header, MQCFH_Type) != MQCFT_USER && has_elements(*at);
    read_members(pcf, at, pcf->header, 0);
}
