/* RFHUtil's files, and bare message data: records of [properties] [MQMD] data, with a delimiter
 * between them. Nothing is escaped, so a delimiter counts only if another record follows it.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "binary.h"

#include <string.h>

#define NAME_CHARACTERS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "._-$"

/* The offset of a text in bytes, or their length. */
static size_t find(const uint8_t *bytes, size_t length, const char *text)
{
    size_t size = strlen(text);

    for (const uint8_t *at = bytes; (at = memchr(at, text[0], length - (size_t)(at - bytes)));
         at++) {
        if (size <= length - (size_t)(at - bytes) && memcmp(at, text, size) == 0) {
            return (size_t)(at - bytes);
        }
    }
    return length;
}

static bool starts_descriptor(const uint8_t *bytes, size_t length)
{
    mq_identity_t identity;

    return mq_identify_as(bytes, length, MQMD, &identity);
}

/* The length of the property lines that the bytes start with, delimiter included; or 0. */
static size_t listing_length(const job_t *job, const uint8_t *bytes, size_t length)
{
    size_t name = 0;

    length = MIN(length, LOOK_AHEAD);
    while (name < length &&
           (bytes[name] >= 0x80 || (bytes[name] && strchr(NAME_CHARACTERS, bytes[name])))) {
        name++;
    }
    if (name == 0 || name == length || (bytes[name] != '=' && bytes[name] != '(')) {
        return 0;
    }
    const uint8_t *nul = memchr(bytes, 0, length);
    size_t text = nul ? (size_t)(nul - bytes) : length;
    size_t end = find(bytes, text, job->property_delimiter);

    if (end < text) {
        return end > 0 && bytes[end - 1] == '\n' ? end + strlen(job->property_delimiter) : 0;
    }
    /* Capture Pubs puts the MQMD right after the lines. */
    for (end = text - MIN(text - 1, MQ_IDENTITY_SIZE); end < text; end++) {
        if (bytes[end - 1] == '\n' && starts_descriptor(bytes + end, length - end)) {
            return end;
        }
    }
    return 0;
}

bool starts_binary_record(const job_t *job, const uint8_t *bytes, size_t length)
{
    return starts_descriptor(bytes, length) || starts_known_data(bytes, length) ||
           listing_length(job, bytes, length) > 0;
}

/* name=value, name(dt='i4')=value or name(xsi:nil='true')= */
static void add_property(message_t *message, char *line)
{
    char *name_end = line + strcspn(line, "=(");
    char *value = *name_end == '(' ? strstr(name_end, ")=") : name_end;
    char *type = NULL;

    if (value == NULL || *value == '\0') {
        return;
    }
    bool is_null = g_str_has_prefix(name_end, "(xsi:nil");

    if (g_str_has_prefix(name_end, "(dt='") && value > name_end + strlen("(dt='")) {
        type = name_end + strlen("(dt='");
        value[-1] = '\0';
    }
    value += *value == ')' ? 2 : 1;
    *name_end = '\0';
    message_add_property(message, line, type, is_null ? NULL : value);
}

/* A value is not escaped, so it goes on until a line starts like a property. Returns that line. */
static char *end_property(char *text)
{
    for (char *end = text; (end = strchr(end, '\n')) != NULL; end++) {
        size_t name = strspn(end + 1, NAME_CHARACTERS);

        while ((uint8_t)end[1 + name] >= 0x80) {
            name += 1 + strspn(end + 2 + name, NAME_CHARACTERS);
        }
        const char *after = end + 1 + name;

        if (name > 0 && (*after == '=' || g_str_has_prefix(after, "(dt=") ||
                         g_str_has_prefix(after, "(xsi:"))) {
            end[end > text && end[-1] == '\r' ? -1 : 0] = '\0';
            return end + 1;
        }
    }
    return NULL;
}

static void read_listing(input_t *input, message_t *message)
{
    size_t length;
    const uint8_t *bytes = input_peek(input, LOOK_AHEAD, &length);

    length = listing_length(input->job, bytes, length);
    if (length == 0) {
        return;
    }
    char *text = g_strndup((const char *)bytes, length);
    char *end = strrchr(text, '\n');

    end[end > text && end[-1] == '\r' ? -1 : 0] = '\0';
    for (char *start = text, *next; start; start = next) {
        next = end_property(start);
        add_property(message, start);
    }
    g_free(text);
    input_skip(input, length);
}

static void take(input_t *input, message_t *message, const uint8_t *bytes, size_t length)
{
    message_append(message, bytes, length);
    input_skip(input, length);
}

/* At a delimiter: whether it is one, or a piece of the data. */
static bool record_follows(input_t *input, bool described)
{
    size_t size = strlen(input->job->delimiter);
    size_t length;
    const uint8_t *bytes = input_peek(input, LOOK_AHEAD, &length);

    return !described || starts_descriptor(bytes + size, length - size) ||
           listing_length(input->job, bytes + size, length - size) > 0;
}

/* Returns whether another record follows. */
static bool read_data(input_t *input, message_t *message)
{
    const char *delimiter = input->job->delimiter;
    size_t size = strlen(delimiter);
    size_t length;
    const uint8_t *bytes = input_peek(input, LOOK_AHEAD, &length);
    bool described = starts_descriptor(bytes, length);

    for (; length > 0; bytes = input_peek(input, 2 * size, &length)) {
        size_t found = find(bytes, length, delimiter);

        if (found == length) {
            /* The last few bytes may be the start of a delimiter. */
            take(input, message, bytes, input->ended ? length : length - MIN(size, length - 1));
            continue;
        }
        take(input, message, bytes, found);
        if (record_follows(input, described)) {
            input_skip(input, size);
            return true;
        }
        take(input, message, (const uint8_t *)delimiter, 1);
    }
    return false;
}

void read_binary(input_t *input)
{
    message_t message;
    bool more = true;

    message_init(&message);
    for (unsigned record = 1; more; record++) {
        message_start(&message, 0);
        read_listing(input, &message);
        more = read_data(input, &message);
        if (!message_split_descriptor(&message)) {
            job_error(input->job, 0, "record %u ends inside its MQMD, after %u bytes", record,
                      message.data->len);
            message.bad = true;
        }
        job_finish_message(input->job, &message);
    }
    message_free(&message);
}
