/* The first reading places each packet in its stream. In the second the plugin says what the safe
 * bytes of those streams are, and the third builds each packet anew from them.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "copying.h"

#include <inttypes.h>
#include <string.h>

#include "common/plan_lines.h"
#include "headers.h"
#include "tls.h"
#include "tools/support/terminal.h"

#define LINE_PIECE 65536

typedef struct {
    copying_t *copying;
    uint64_t other_packets;
    uint64_t other_bytes; /* of TCP */
    uint64_t unread_bytes;
} tally_t;

static bool read_with(void *reader, FILE *frames)
{
    return read_frames(reader, frames);
}

static size_t captured_payload(const frame_t *frame, const layers_t *layers)
{
    return MAX(MIN(layers->end, frame->captured), layers->payload) - layers->payload;
}

static void place_frame(void *context, const frame_t *frame)
{
    copying_t *copying = context;
    layers_t layers = find_layers(frame);
    place_t place = enter_frame(frame, &layers);

    if (place.stream && captured_payload(frame, &layers) > 0) {
        copying->has_failed |= !follow_tls(place.stream, place.end - (layers.end - layers.payload),
                                           frame->data + layers.payload,
                                           captured_payload(frame, &layers), copying->renames);
    }
}

bool find_streams(copying_t *copying)
{
    frame_reader_t reader = {place_frame, copying, NULL, "reading", 0};

    copying->has_failed = !open_streams();
    return !copying->has_failed && run_tshark_for_frames(&copying->tshark, read_with, &reader) &&
           !copying->has_failed;
}

static bool read_line(FILE *input, GString *line)
{
    static char piece[LINE_PIECE];

    g_string_truncate(line, 0);
    while (fgets(piece, sizeof piece, input)) {
        if (g_string_append(line, piece)->len > 0 && line->str[line->len - 1] == '\n') {
            g_strchomp(line->str);
            return true;
        }
    }
    return false;
}

static void take_bytes(copying_t *copying, char *text)
{
    static uint64_t total;
    static unsigned segments;
    place_t place = place_of((uint32_t)g_ascii_strtoull(text, &text, 10));
    int64_t position = place.end - g_ascii_strtoll(text, &text, 10);
    size_t size = 0;

    if (place.stream && strlen(text) > 1) {
        const uint8_t *bytes = g_base64_decode_inplace(text, &size);

        copying->has_failed |= !add_safe_bytes(place.stream, position, bytes, size, true);
        copying->has_mq = true;
    }
    show_progress("dissecting", total += size, ++segments, "segments");
}

static void add_words(GString *list, const char *words)
{
    g_string_append_printf(list, "\n  %s", words);
}

static bool read_plan(void *context, FILE *plan)
{
    copying_t *copying = context;
    GString *line = g_string_new(NULL);
    bool has_ended = false;

    while (read_line(plan, line)) {
        char *rest = line->str + strcspn(line->str, " ");

        has_ended |= strcmp(line->str, MQ_PLAN_END) == 0;
        if (g_str_has_prefix(line->str, MQ_PLAN_BYTES)) {
            take_bytes(copying, rest);
        } else if (g_str_has_prefix(line->str, MQ_PLAN_OVERWRITTEN)) {
            add_words(copying->overwritten, rest + 1);
        } else if (g_str_has_prefix(line->str, MQ_PLAN_BLANKED)) {
            add_words(copying->blanked, rest + 1);
        } else if (g_str_has_prefix(line->str, MQ_PLAN_WARNING)) {
            complain("warning:%s", rest);
        }
    }
    g_string_free(line, TRUE);
    return has_ended && !copying->has_failed;
}

bool ask_the_plugin(copying_t *copying)
{
    return run_tshark(&copying->tshark, (const char *const *)copying->plan_arguments, read_plan,
                      copying);
}

static void rebuild_frame(void *context, const frame_t *frame)
{
    tally_t *tally = context;
    layers_t layers = find_layers(frame);
    place_t place = place_of(frame->number);
    size_t size = place.stream && layers.payload != ABSENT ? captured_payload(frame, &layers) : 0;

    if (size > 0) {
        int64_t known = fetch_safe_bytes(place.stream, place.end - (layers.end - layers.payload),
                                         frame->copy + layers.payload, size);

        tally->copying->has_failed |= known < 0;
        *(place.stream->is_mq ? &tally->unread_bytes : &tally->other_bytes) += size - (size_t)known;
    }
    tally->other_packets += place.stream == NULL;
    tally->copying->packets++;
    copy_headers(frame, &layers, tally->copying->renames);
}

static void add_count(GString *list, const char *what, uint64_t count)
{
    if (count > 0) {
        g_string_append_printf(list, "\n  %s: %" PRIu64, what, count);
    }
}

bool write_copy(copying_t *copying, FILE *output)
{
    tally_t tally = {.copying = copying};
    frame_reader_t reader = {rebuild_frame, &tally, output, "writing", 0};
    bool is_written = run_tshark_for_frames(&copying->tshark, read_with, &reader);

    add_count(copying->blanked, "bytes of MQ connections in no readable segment",
              tally.unread_bytes);
    add_count(copying->blanked, "bytes of TLS and of other TCP connections", tally.other_bytes);
    add_count(copying->blanked, "packets that are not plain TCP", tally.other_packets);
    add_count(copying->blanked, "comments, secrets and other extras of pcapng", reader.dropped);
    return is_written && !copying->has_failed;
}
