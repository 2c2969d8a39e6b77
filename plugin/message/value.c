/* Parses the text forms of values, and fits values to fields.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "message/value.h"

#include <string.h>

#include "capture/clock.h"
#include "common/hex.h"
#include "tree/item.h"

mq_value_type_t mq_type_named(const char *dt)
{
    static const struct {
        const char *name;
        mq_value_type_t type;
    } types[] = {
        {"i4", MQ_VALUE_INTEGER},      {"i8", MQ_VALUE_INTEGER},    {"i2", MQ_VALUE_INTEGER},
        {"i1", MQ_VALUE_INTEGER},      {"int", MQ_VALUE_INTEGER},   {"r4", MQ_VALUE_REAL},
        {"boolean", MQ_VALUE_BOOLEAN}, {"bin.hex", MQ_VALUE_BYTES}, {"r8", MQ_VALUE_REAL},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        if (dt[0] == types[i].name[0] && strcmp(dt, types[i].name) == 0) {
            return types[i].type;
        }
    }
    return MQ_VALUE_TEXT;
}

static bool ends_number(const char *text, const char *end)
{
    return end != text && end[strspn(end, " ")] == '\0';
}

static bool parse_integer(const char *text, int64_t *integer)
{
    /* On Windows, GLib's errno may not be ours, so a value at either end is asked about again. */
    size_t start = strspn(text, " \t\r\n");
    char *end;

    *integer = g_ascii_strtoll(text, &end, 10);
    if (!ends_number(text, end) || (*integer != INT64_MAX && *integer != INT64_MIN)) {
        return ends_number(text, end);
    }
    char *digits = g_strchomp(g_strdup(text + start));
    bool fits = g_ascii_string_to_signed(digits, 10, INT64_MIN, INT64_MAX, NULL, NULL);

    g_free(digits);
    return fits;
}

static bool parse_real(const char *text, double *real)
{
    char *end;

    *real = g_ascii_strtod(text, &end);
    return ends_number(text, end);
}

static bool parse_boolean(const char *text, int64_t *boolean)
{
    *boolean = strcmp(text, "1") == 0 || g_ascii_strcasecmp(text, "true") == 0;
    return *boolean || strcmp(text, "0") == 0 || g_ascii_strcasecmp(text, "false") == 0;
}

bool mq_parse_hex(wmem_allocator_t *pool, const char *text, mq_bytes_t *bytes)
{
    size_t digits = strspn(text, MQ_HEX_DIGITS);

    if (text[digits] != '\0' || digits % 2 != 0) {
        return false;
    }
    uint8_t *data = wmem_alloc(pool, digits / 2 + 1);

    for (size_t i = 0; i < digits; i += 2) {
        data[i / 2] = mq_hex_byte(text[i], text[i + 1]);
    }
    *bytes = (mq_bytes_t){data, (int)(digits / 2)};
    return true;
}

mq_value_t mq_parse_value(wmem_allocator_t *pool, mq_value_type_t type, const char *text)
{
    mq_value_t value = {.type = type};

    if (type == MQ_VALUE_NULL ||
        (type == MQ_VALUE_INTEGER && parse_integer(text, &value.integer)) ||
        (type == MQ_VALUE_REAL && parse_real(text, &value.real)) ||
        (type == MQ_VALUE_BOOLEAN && parse_boolean(text, &value.integer)) ||
        (type == MQ_VALUE_BYTES && mq_parse_hex(pool, text, &value.bytes))) {
        return value;
    }
    return (mq_value_t){.type = MQ_VALUE_TEXT, .text = text};
}

static mq_value_type_t type_of(const header_field_info *info)
{
    switch (info->type) {
    case FT_NONE:
        return MQ_VALUE_NULL;
    case FT_STRING:
        return MQ_VALUE_TEXT;
    case FT_DOUBLE:
        return MQ_VALUE_REAL;
    case FT_BOOLEAN:
        return MQ_VALUE_BOOLEAN;
    case FT_BYTES:
        return MQ_VALUE_BYTES;
    default:
        return MQ_VALUE_INTEGER;
    }
}

/* JMS counts its times and delays in milliseconds. */
static proto_item *put_integer(mq_span_t span, const header_field_info *info, int64_t integer)
{
    if (info->type == FT_ABSOLUTE_TIME || info->type == FT_RELATIVE_TIME) {
        return mq_put_time(span, info, mq_time_from(integer, MQ_MS_PER_SECOND));
    }
    bool fits = info->type == FT_INT64 || (integer >= INT32_MIN && integer <= INT32_MAX);

    return fits ? mq_put_number(span, info, integer) : NULL;
}

proto_item *mq_put_value(mq_span_t span, const header_field_info *info, mq_value_t value)
{
    if (!mq_wants_info(span, info) || value.type != type_of(info)) {
        return NULL;
    }
    switch (value.type) {
    case MQ_VALUE_NULL:
        return mq_put_span(span, info);
    case MQ_VALUE_TEXT:
        return mq_put_string(span, info, value.text);
    case MQ_VALUE_REAL:
        return mq_put_real(span, info, value.real);
    case MQ_VALUE_BYTES:
        return mq_put_bytes(span, info, value.bytes);
    default:
        return put_integer(span, info, value.integer);
    }
}

proto_item *mq_put_parsed(mq_span_t span, const header_field_info *info, const char *text)
{
    nstime_t time;

    if (!mq_wants_info(span, info)) {
        return NULL;
    }
    if (info->type == FT_ABSOLUTE_TIME && mq_parse_time(text, &time)) {
        return mq_put_time(span, info, time);
    }
    return mq_put_value(span, info, mq_parse_value(span.pdu->pool, type_of(info), text));
}

/* wmem_strconcat takes three times as long, and this is done for every property. */
const char *mq_name_and_value(wmem_allocator_t *pool, const char *name, const char *value)
{
    size_t name_size = strlen(name) + 1;
    size_t value_size = strlen(value) + 1;
    char *pair = memcpy(wmem_alloc(pool, name_size + value_size), name, name_size);

    pair[name_size - 1] = '=';
    memcpy(pair + name_size, value, value_size);
    return pair;
}
