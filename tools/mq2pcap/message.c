/* Collects a message's descriptor, properties and data.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "message.h"

#include <string.h>

#include "common/calendar.h"
#include "fields.h"
#include "fields/constants.h"

#define MD_VERSION_1_LENGTH 324
#define ALL_MESSAGE_FLAGS 0x1F
#define DATE_AND_TIME_SIZE 16

void message_init(message_t *message)
{
    *message = (message_t){.listing = g_string_new(NULL), .data = g_byte_array_new()};
}

void message_reset(message_t *message)
{
    *message = (message_t){.listing = g_string_truncate(message->listing, 0),
                           .data = g_byte_array_set_size(message->data, 0)};
}

void message_free(message_t *message)
{
    g_string_free(message->listing, TRUE);
    g_byte_array_unref(message->data);
}

void message_start(message_t *message, unsigned line)
{
    message->line = message->started ? message->line : line;
    message->started = true;
}

void message_append(message_t *message, const void *bytes, size_t length)
{
    message->too_long |= length > LONGEST_DATA - message->data->len;
    if (!message->too_long && length > 0) {
        g_byte_array_append(message->data, bytes, (guint)length);
    }
}

const char *message_append_hex(message_t *message, const char *text)
{
    uint8_t bytes[256];
    size_t count;

    do {
        text = decode_hex(text, bytes, sizeof bytes, &count);
        message_append(message, bytes, count);
    } while (count == sizeof bytes);
    return text;
}

/* Listings use an application's names: JMSDestination for jms.Dst, colour for usr.colour. */
static char *full_name(const char *name)
{
    mq_field_t folder = MQJMS;

    if (strcmp(name, "JMSType") == 0) {
        return g_strdup("mcd.Type");
    }
    for (mq_field_t field = MQJMS; field < mq_end_of(MQMQPS); field++) {
        folder = mq_rows[field].heads ? field : folder;
        if (g_strcmp0(mq_rows[field].label, name) == 0) {
            char *prefix = g_ascii_strdown(mq_rows[folder].name + strlen("MQ"), -1);
            char *full = g_strconcat(prefix, ".", mq_rows[field].name, NULL);

            g_free(prefix);
            return full;
        }
    }
    return g_strconcat(strchr(name, '.') ? "" : "usr.", name, NULL);
}

static void append_escaped(GString *listing, const char *text)
{
    for (; *text; text++) {
        if (strchr("<&'", *text)) {
            g_string_append_printf(listing, "&#%d;", *text);
        } else {
            g_string_append_c(listing, *text);
        }
    }
}

void message_add_property(message_t *message, const char *name, const char *type, const char *value)
{
    GString *listing = message->listing;
    char *full = full_name(name);

    g_string_append(listing, listing->len == 0 ? "<map><elt name='" : "<elt name='");
    append_escaped(listing, full);
    if (type) {
        g_string_append(listing, "' dt='");
        append_escaped(listing, type);
    }
    g_string_append(listing, value ? "'>" : "' xsi:nil='true'>");
    append_escaped(listing, value ? value : "");
    g_string_append(listing, "</elt>");
    message->too_long |= listing->len > LONGEST_DATA / 4;
    g_free(full);
}

static bool within(const uint8_t *md, mq_field_t field, bool little, int32_t least, int32_t most)
{
    int32_t value = mq_load_int32(md + mq_place(field).offset, little);

    return value >= least && value <= most;
}

/* RFHUtil may write all 364 bytes under version 1. No header or text looks like their end. */
static bool has_version_2_tail(const GByteArray *data, bool little)
{
    const uint8_t *md = data->data;
    mq_identity_t header;

    return data->len >= MQ_LONGEST_MD &&
           !mq_identify_header(md + MD_VERSION_1_LENGTH, data->len - MD_VERSION_1_LENGTH,
                               &header) &&
           within(md, MQMD_MsgSeqNumber, little, 0, MQ_LARGEST_NUMBER) &&
           within(md, MQMD_Offset, little, 0, MQ_LARGEST_NUMBER) &&
           within(md, MQMD_MsgFlags, little, 0, ALL_MESSAGE_FLAGS) &&
           within(md, MQMD_OriginalLength, little, MQOL_UNDEFINED, LONGEST_DATA);
}

bool starts_known_data(const uint8_t *bytes, size_t length)
{
    mq_identity_t identity;

    return mq_identify_header(bytes, length, &identity) ||
           mq_identify_block(bytes, length, &identity);
}

bool message_split_descriptor(message_t *message)
{
    GByteArray *data = message->data;
    mq_identity_t md;

    if (!mq_identify_as(data->data, data->len, MQMD, &md)) {
        return true;
    }
    int32_t version = mq_load_int32(data->data + MQ_STRUCID_SIZE, md.little_endian);
    guint length = (guint)mq_version_length(MQMD, version, MQ_POINTERS_32);

    if (data->len < length) {
        return false;
    }
    memcpy(message->md, data->data, length);
    message->md_length = length;
    g_byte_array_remove_range(
        data, 0,
        version == 1 && has_version_2_tail(data, md.little_endian) ? MQ_LONGEST_MD : length);
    return true;
}

int64_t message_put_time(const message_t *message)
{
    const uint8_t *digits = message->md + mq_place(MQMD_PutDate).offset;
    char text[DATE_AND_TIME_SIZE + 1] = "";
    mq_moment_t moment;

    for (size_t i = 0; i < DATE_AND_TIME_SIZE; i++) {
        text[i] =
            (char)(digits[i] >= mq_ebcdic('0') ? digits[i] - mq_ebcdic('0') + '0' : digits[i]);
    }
    if (!mq_parse_calendar(text, &moment) || moment.seconds < 0 || moment.seconds > UINT32_MAX) {
        return 0;
    }
    return moment.seconds * G_USEC_PER_SEC + moment.nanoseconds / MQ_NS_PER_MICROSECOND;
}

static void set_number(message_t *message, mq_field_t field, int32_t number)
{
    store_number(message->md, field, number, false);
    if (field == MQMD_Version) {
        message->md_length = (size_t)mq_version_length(MQMD, number, MQ_POINTERS_32);
    }
}

void message_describe(message_t *message)
{
    if (message->md_length > 0) {
        return;
    }
    for (mq_field_t field = MQMD_StrucId; field < mq_end_of(MQMD); field++) {
        if (mq_rows[field].kind == MQ_KIND_TEXT) {
            store_text(message->md, field, "");
        }
    }
    set_number(message, MQMD_Version, 2);
    set_number(message, MQMD_MsgType, MQMT_DATAGRAM);
    set_number(message, MQMD_Expiry, MQEI_UNLIMITED);
    set_number(message, MQMD_Encoding,
               G_BYTE_ORDER == G_BIG_ENDIAN ? MQENC_NORMAL : MQENC_REVERSED);
    set_number(message, MQMD_Priority, -1);
    set_number(message, MQMD_Persistence, MQPER_PERSISTENCE_AS_Q_DEF);
    set_number(message, MQMD_MsgSeqNumber, 1);
    set_number(message, MQMD_OriginalLength, MQOL_UNDEFINED);
}

int32_t message_number(const message_t *message, mq_field_t field)
{
    return mq_load_int32(message->md + mq_place(field).offset, false);
}

bool message_set_field(message_t *message, mq_field_t field, const char *value, bool is_hex)
{
    message_describe(message);
    bool is_valid = store_field(message->md, field, value, is_hex, false);

    set_number(message, MQMD_Version, message_number(message, MQMD_Version));
    return is_valid;
}
