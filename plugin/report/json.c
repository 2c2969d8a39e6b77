/* Writes JSON lines to standard output.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "report/json.h"

#include <errno.h>
#include <stdio.h>

#include <epan/to_str.h>
#include <wsutil/report_message.h>

#include "capture/clock.h"

#define C1_LEAD "\xC2"
#define C1_END 0xA0
#define DELETE "\x7F"
#define USUAL_LINE 4096

/* JSON allows DEL and the C1 controls in a string, but terminals obey some of them. */
static void print_line(const GString *json)
{
    const char *start = json->str;

    for (const char *at = start; (at = strpbrk(at, DELETE C1_LEAD)) != NULL; at++) {
        if (*at == *DELETE || (uint8_t)at[1] < C1_END) {
            fwrite(start, 1, (size_t)(at - start), stdout);
            at += *at != *DELETE;
            printf("\\u%04x", (uint8_t)*at);
            start = at + 1;
        }
    }
    fwrite(start, 1, (size_t)(json->str + json->len - start), stdout);
}

void mq_json_begin_line(json_dumper *json)
{
    *json = (json_dumper){.output_string = g_string_sized_new(USUAL_LINE)};
    json_dumper_begin_object(json);
}

void mq_json_end_buffered_line(json_dumper *json)
{
    json_dumper_end_object(json);
    json_dumper_finish(json);
    print_line(json->output_string);
    g_string_free(json->output_string, TRUE);
}

void mq_json_end_line(json_dumper *json)
{
    mq_json_end_buffered_line(json);

    /* A tap cannot make tshark fail, and a report with lines missing must not pass for whole. */
    if (fflush(stdout) != 0 || ferror(stdout)) {
        report_failure("ibmmq: the JSON lines could not be written: %s", g_strerror(errno));
        exit(2);
    }
}

/* The dumper takes a character at a time. So a value that needs no escapes is written over an empty
 * string, in room that this function makes for it. */
static char *room_for_value(json_dumper *json, size_t size)
{
    GString *line = json->output_string;

    json_dumper_value_string(json, "");
    size_t start = line->len - strlen("\"\"");

    return g_string_set_size(line, start + size)->str + start;
}

static char *room_for_string(json_dumper *json, size_t length)
{
    char *room = room_for_value(json, length + strlen("\"\""));

    room[0] = room[length + 1] = '"';
    return room + 1;
}

static void put_member(json_dumper *json, const char *key, const char *value, size_t size)
{
    json_dumper_set_member_name(json, key);
    memcpy(room_for_value(json, size), value, size);
}

void mq_json_text(json_dumper *json, const char *key, const char *text)
{
    json_dumper_set_member_name(json, key);
    json_dumper_value_string(json, text);
}

void mq_json_number(json_dumper *json, const char *key, int64_t number)
{
    char digits[sizeof "-9223372036854775808"];
    char *end = digits + sizeof digits;
    const char *start = int64_to_str_back(end, number);

    put_member(json, key, start, (size_t)(end - start));
}

void mq_json_number_if(json_dumper *json, const char *key, int64_t number, bool known)
{
    if (known) {
        mq_json_number(json, key, number);
    } else {
        mq_json_text(json, key, NULL);
    }
}

void mq_json_boolean(json_dumper *json, const char *key, bool value)
{
    const char *word = value ? "true" : "false";

    put_member(json, key, word, strlen(word));
}

void mq_json_seconds(json_dumper *json, const char *key, int64_t nanoseconds, bool known)
{
    uint64_t size = nanoseconds < 0 ? -(uint64_t)nanoseconds : (uint64_t)nanoseconds;

    if (!known) {
        mq_json_text(json, key, NULL);
        return;
    }
    json_dumper_set_member_name(json, key);
    json_dumper_value_anyf(json, "%s%" PRIu64 ".%09" PRIu64, nanoseconds < 0 ? "-" : "",
                           size / MQ_NS_PER_SECOND, size % MQ_NS_PER_SECOND);
}

void mq_json_hex(json_dumper *json, mq_bytes_t bytes)
{
    bytes_to_hexstr(room_for_string(json, (size_t)bytes.length * 2), bytes.data,
                    (size_t)bytes.length);
}

void mq_json_base64(json_dumper *json, const char *key, mq_bytes_t bytes)
{
    char *base64 = g_base64_encode(bytes.data, (size_t)bytes.length);
    size_t length = strlen(base64);

    json_dumper_set_member_name(json, key);
    memcpy(room_for_string(json, length), base64, length);
    g_free(base64);
}

void mq_json_id(json_dumper *json, const char *key, const uint8_t *id, bool known)
{
    json_dumper_set_member_name(json, key);
    if (known) {
        mq_json_hex(json, (mq_bytes_t){id, MQ_ID_SIZE});
    } else {
        json_dumper_value_string(json, NULL);
    }
}

void mq_json_context(json_dumper *json, const mq_context_t *context)
{
    mq_json_text(json, "queue", context->queue);
    if (context->destinations) {
        wmem_allocator_t *pool = wmem_allocator_new(WMEM_ALLOCATOR_SIMPLE);

        json_dumper_set_member_name(json, "destinations");
        json_dumper_begin_array(json);
        for (const char **queue = mq_objects_of(pool, context); *queue; queue++) {
            json_dumper_value_string(json, *queue);
        }
        json_dumper_end_array(json);
        wmem_destroy_allocator(pool);
    }
    mq_json_text(json, "topic", context->topic);
    mq_json_text(json, "qmgr", context->qmgr);
    mq_json_text(json, "channel", context->channel);
    mq_json_text(json, "appl", context->appl);
    mq_json_text(json, "user", context->user);
    mq_json_number(json, "conversation", context->conversation);
}
