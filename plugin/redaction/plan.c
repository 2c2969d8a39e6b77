/* A part of a longer call cannot be read alone, so its copy waits until the whole has been cleaned.
 * This happens on the first pass, which alone meets the segments in the order in which they were
 * sent.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "redaction/plan.h"

#include <stdio.h>

#include <epan/tap.h>
#include <wsutil/report_message.h>

#include "common/plan_lines.h"
#include "internals.h"
#include "message/observer.h"
#include "redaction/cleaning.h"
#include "redaction/pseudonyms.h"
#include "redaction/segment_copy.h"
#include "report/listener.h"

#define USUAL_USES 256

typedef struct {
    mq_anchor_t anchor;
    mq_segment_copy_t copy;
    uint8_t *part; /* where its bytes of the joined call lie in the copy */
    int part_offset;
    int part_length;
} waiting_t;

static mq_redaction_t redaction;
static GHashTable *runs; /* run -> GPtrArray of waiting_t */

static void print_and_free(void *data)
{
    waiting_t *segment = data;

    if (segment->copy.plain && !mq_repack(&segment->copy)) {
        redaction.tallies[MQ_TALLY_COMPRESSED]++;
    }
    char *text = g_base64_encode(segment->copy.wire, (size_t)segment->copy.wire_length);

    printf(MQ_PLAN_BYTES "%u %d ", segment->anchor.frame, segment->anchor.before_end);
    puts(text);
    g_free(text);
    g_free(segment->copy.wire);
    g_free(segment->copy.plain);
    g_free(segment);
}

static void wait_for_last_part(waiting_t *segment, const mq_byte_map_t *byte_map, mq_bytes_t wire)
{
    GPtrArray *parts = g_hash_table_lookup(runs, byte_map->run);
    bool is_plain = byte_map->plain.length > 0;

    if (parts == NULL) {
        parts = g_ptr_array_new_with_free_func(print_and_free);
        g_hash_table_insert(runs, (void *)byte_map->run, parts);
    }
    segment->part = is_plain ? segment->copy.plain + (byte_map->part.data - byte_map->plain.data)
                             : segment->copy.wire + (byte_map->part.data - wire.data);
    segment->part_offset = byte_map->part_offset;
    segment->part_length = byte_map->part.length;
    g_ptr_array_add(parts, segment);
}

static void copy_segment(mq_span_t root, const mq_message_t *message, mq_anchor_t anchor)
{
    const mq_byte_map_t *byte_map = root.pdu->byte_map;
    mq_bytes_t wire = mq_bytes(root);
    waiting_t *segment = g_new0(waiting_t, 1);

    segment->anchor = anchor;
    segment->copy = (mq_segment_copy_t){mq_clean(&redaction, byte_map, message, wire), wire.length,
                                        NULL, byte_map->plain.length, byte_map->packing};
    if (byte_map->plain.length > 0) {
        segment->copy.plain = mq_clean(&redaction, byte_map, message, byte_map->plain);
    }
    redaction.tallies[MQ_TALLY_COMPRESSED] += root.pdu->incomplete == MQ_COMPRESSED;
    if (byte_map->part.length > 0) {
        wait_for_last_part(segment, byte_map, wire);
    } else {
        print_and_free(segment);
    }
}

static void fill_in_parts(const mq_byte_map_t *byte_map, const mq_message_t *message)
{
    const GPtrArray *parts = g_hash_table_lookup(runs, byte_map->run);
    uint8_t *whole = parts ? mq_clean(&redaction, byte_map, message, byte_map->joined) : NULL;

    for (unsigned i = 0; parts && i < parts->len; i++) {
        const waiting_t *segment = parts->pdata[i];
        int length = MIN(segment->part_length, byte_map->joined.length - segment->part_offset);

        if (length > 0) {
            memcpy(segment->part, whole + segment->part_offset, (size_t)length);
        }
    }
    g_hash_table_remove(runs, byte_map->run);
    g_free(whole);
}

/* With a tree of its own, every field is shown on the first pass, and so enters the map. */
static void start_byte_map(mq_pdu_t *pdu)
{
    static epan_dissect_t *tree_owner;

    if (pdu->first_pass) {
        pdu->byte_map = wmem_new0(pdu->pool, mq_byte_map_t);
        pdu->byte_map->uses = wmem_array_sized_new(pdu->pool, sizeof(mq_use_t), USUAL_USES);
        /* This pass has no tree. In the one that we borrow, epan builds no item. */
        tree_owner = tree_owner ? mq_emptied(tree_owner) : epan_dissect_new(NULL, true, false);
        pdu->top = tree_owner->tree;
        pdu->visible = true;
    }
}

static void redact(mq_span_t root, const mq_message_t *message, mq_anchor_t anchor)
{
    if (root.pdu->byte_map == NULL) {
        return;
    }
    if (anchor.frame != 0 && mq_captured(root) > 0) {
        copy_segment(root, message, anchor);
    }
    if (root.pdu->byte_map->joined.data) {
        fill_in_parts(root.pdu->byte_map, message);
    }
}

static void print_if_unmet(void *name, void *was_met, void *unused _U_)
{
    if (was_met == NULL) {
        printf(MQ_PLAN_WARNING "%s has no bytes of its own in this capture\n", (const char *)name);
    }
}

static void print_pseudonyms(void)
{
    for (const char *line = mq_pseudonyms()->lines->str; *line; line = strchr(line, '\n') + 1) {
        printf(MQ_PLAN_PSEUDONYM "%.*s\n", (int)strcspn(line, "\n"), line);
    }
    if (mq_pseudonyms()->has_run_out) {
        puts(MQ_PLAN_WARNING "there are so many short names that some of them share a pseudonym");
    }
}

static void end_plan(void *listener _U_)
{
    static const char *const words[MQ_TALLIES] = {
        [MQ_TALLY_BODIES] = MQ_PLAN_OVERWRITTEN "bodies",
        [MQ_TALLY_VALUES] = MQ_PLAN_OVERWRITTEN "property values",
        [MQ_TALLY_TEXTS] = MQ_PLAN_OVERWRITTEN "selectors, PCF strings and other text",
        [MQ_TALLY_USERS] = MQ_PLAN_OVERWRITTEN "user ids",
        [MQ_TALLY_SECRETS] = MQ_PLAN_OVERWRITTEN "credentials",
        [MQ_TALLY_NAMES] = MQ_PLAN_OVERWRITTEN "names",
        [MQ_TALLY_IDS] = MQ_PLAN_OVERWRITTEN "ids that programs chose",
        [MQ_TALLY_UNREAD] = MQ_PLAN_BLANKED "undecoded bytes in MQ segments",
        [MQ_TALLY_COMPRESSED] = MQ_PLAN_BLANKED "compressed segments",
    };

    mq_concluded_capture();
    g_hash_table_remove_all(runs);
    g_hash_table_foreach(redaction.kept, print_if_unmet, NULL);
    for (int tally = 0; tally < MQ_TALLIES; tally++) {
        if (redaction.tallies[tally] > 0) {
            printf("%s: %" PRIu64 "\n", words[tally], redaction.tallies[tally]);
        }
    }
    print_pseudonyms();
    puts(MQ_PLAN_END);
    fflush(stdout);
}

static bool read_words(char **words)
{
    for (; *words; words++) {
        if (strcmp(*words, MQ_PLAN_RENAME) == 0) {
            redaction.renames = true;
        } else if (g_str_has_prefix(*words, MQ_PLAN_MAP)) {
            char *path = g_uri_unescape_string(*words + strlen(MQ_PLAN_MAP), NULL);

            mq_read_pseudonym_map(mq_pseudonyms(), path ? path : "");
            g_free(path);
        } else if (g_str_has_prefix(*words, "ibmmq.") && proto_registrar_get_byname(*words)) {
            g_hash_table_insert(redaction.kept, *words, NULL);
        } else if (**words) {
            report_failure("%s is no field of ibmmq", *words);
            return false;
        }
    }
    return true;
}

static mq_tap_started start(const char *argument, void *user_data _U_)
{
    redaction.kept = g_hash_table_new(g_str_hash, g_str_equal);
    runs = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    if (!read_words(wmem_strsplit(wmem_epan_scope(), argument, ",", 0) + 2) ||
        register_tap_listener("frame", &redaction, NULL, TL_REQUIRES_NOTHING, NULL, NULL, end_plan,
                              NULL) != NULL) {
        MQ_FAIL_TAP();
    }
    /* Secrets are masked in a copy of their bytes, and fields that are read from a copy could not
     * be traced back to the packet. The safe copy overwrites the secrets anyway. */
    mq_preferences.show_secrets = true;
    mq_preferences.stock_fields = false;
    mq_add_observer((mq_observer_t){start_byte_map, redact, NULL});
    MQ_TAP_STARTED();
}

void mq_register_redaction(void)
{
    mq_register_option(MQ_PLAN_OPTION, start);
}
