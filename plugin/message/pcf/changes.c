/* Keeps the first event of a change until the second comes.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "message/pcf/changes.h"

#include <wsutil/to_str.h>

#include "message/identifiers.h"
#include "message/pcf/pcf_fields.h"
#include "message/pcf/pcf_list.h"

#define ARROW " \xE2\x86\x92 "

static const char *keyword_of(const mq_parameter_t *parameter)
{
    switch (parameter->id) {
#define KEYWORD(id, keyword)                                                                       \
    case id:                                                                                       \
        return keyword;
#include "fields/keywords.def"
#undef KEYWORD
    default:
        return parameter->name;
    }
}

static bool is_attribute(const mq_parameter_t *parameter)
{
    return parameter->name && parameter->id != MQCA_ALTERATION_DATE &&
           parameter->id != MQCA_ALTERATION_TIME;
}

static const char *text_of(wmem_allocator_t *pool, const mq_parameter_t *parameter)
{
    wmem_strbuf_t *text = wmem_strbuf_new(pool, "");

    for (unsigned i = 0; parameter->values && i < wmem_array_get_count(parameter->values); i++) {
        const mq_value_t *value = wmem_array_index(parameter->values, i);
        const char *name = value->type == MQ_VALUE_INTEGER
                               ? mq_parameter_value_name(parameter->id, value->integer)
                               : NULL;

        wmem_strbuf_append(text, i > 0 ? "," : "");
        if (value->type == MQ_VALUE_TEXT) {
            wmem_strbuf_append_printf(text, "'%s'", value->text);
        } else if (value->type == MQ_VALUE_BYTES && value->bytes.length > 0) {
            wmem_strbuf_append(text, bytes_to_str(parameter->span.pdu->pool, value->bytes.data,
                                                  (size_t)value->bytes.length));
        } else if (name) {
            wmem_strbuf_append(text, name);
        } else if (value->type == MQ_VALUE_INTEGER) {
            wmem_strbuf_append_printf(text, "%" PRId64, value->integer);
        }
    }
    return wmem_strbuf_finalize(text);
}

static wmem_map_t *keep(mq_pcf_list_t list)
{
    wmem_map_t *values = mq_new_number_map();

    for (const mq_parameter_t *parameter = list.first; parameter != list.end; parameter++) {
        wmem_map_insert(values, GINT_TO_POINTER(parameter->id),
                        (void *)text_of(mq_capture_pool(), parameter));
    }
    return values;
}

static const char *differences(wmem_allocator_t *pool, wmem_map_t *before, mq_pcf_list_t after)
{
    wmem_strbuf_t *text = wmem_strbuf_new(mq_capture_pool(), "");

    for (const mq_parameter_t *parameter = after.first; parameter != after.end; parameter++) {
        const char *old = wmem_map_lookup(before, GINT_TO_POINTER(parameter->id));
        const char *new = text_of(pool, parameter);

        if (old && is_attribute(parameter) && strcmp(old, new) != 0) {
            wmem_strbuf_append_printf(text, "%s%s %s" ARROW "%s",
                                      wmem_strbuf_get_len(text) ? ", " : "", keyword_of(parameter),
                                      old, new);
        }
    }
    return wmem_strbuf_get_len(text) ? wmem_strbuf_finalize(text) : NULL;
}

/* With a CorrelId, the first event may be kept for each time that the second is seen. */
static void learn(const mq_message_t *message, bool is_before)
{
    mq_capture_t *capture = message->data.pdu->capture;
    wmem_allocator_t *pool = message->pcf->span.pdu->pool;
    mq_pcf_list_t list = mq_parameters_of(message, 0);
    const uint8_t *id = message->descriptor ? mq_raw(message->descriptor, MQMD_CorrelId) : NULL;
    bool has_id = id && !mq_is_no_id(id);
    const char *key = wmem_strconcat(pool, has_id ? bytes_to_str(pool, id, MQ_ID_SIZE) : "", " ",
                                     mq_pcf_object(list), NULL);

    if (is_before) {
        wmem_map_insert(capture->before_changes, wmem_strdup(mq_capture_pool(), key), keep(list));
        return;
    }
    wmem_map_t *before = has_id ? wmem_map_lookup(capture->before_changes, key)
                                : wmem_map_remove(capture->before_changes, key);

    if (before) {
        const char *words = differences(pool, before, list);

        wmem_map_insert(capture->change_texts, GUINT_TO_POINTER(message->origin.number),
                        (void *)(words ? words : "altered, with no difference"));
    }
}

const char *mq_describe_change(const mq_message_t *message, bool lacks_parameters)
{
    bool is_before = mq_int(message->pcf, MQCFH_Control) == MQCFC_NOT_LAST;

    if (message->pcf->span.pdu->first_pass && message->origin.number != 0 && !lacks_parameters) {
        learn(message, is_before);
    }
    const char *words = wmem_map_lookup(message->data.pdu->capture->change_texts,
                                        GUINT_TO_POINTER(message->origin.number));

    return words       ? words
           : is_before ? "as it was before a change"
                       : "changed, from values that are not here";
}
