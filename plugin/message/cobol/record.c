/* Walks a record. What follows a table with DEPENDING ON moves up to its end.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "message/cobol/record.h"

#include "message/cobol/condition.h"
#include "message/cobol/number.h"

typedef struct {
    mq_record_t record;
    int32_t encoding;
    int left;
    wmem_map_t *latest; /* item -> its latest reading, for the counters */
} walk_t;

/* A set of readings of the same bytes. */
typedef struct {
    mq_reading_t **first;
    int64_t start;
    int flaws; /* of the record, before the set */
    bool has_valid;
} overlay_t;

/* A double-byte item lacks the shift that a mixed character set needs before it. */
static const char *read_text(const mq_item_t *item, mq_span_t span)
{
    wmem_allocator_t *pool = span.pdu->pool;
    mq_bytes_t bytes = mq_bytes(span);

    if (item->usage == MQ_USAGE_NATIONAL) {
        span.form = mq_form(MQ_CCSID_UTF16, span.form.little_endian);
    } else if (item->picture.wide == 'U') {
        span.form = mq_form(MQ_CCSID_UTF8, false);
    } else if (item->picture.wide && mq_family(span.form) == MQ_FAMILY_EBCDIC_MIXED) {
        uint8_t *shifted = wmem_alloc(pool, (size_t)bytes.length + 1);

        *shifted = MQ_SHIFT_OUT;
        memcpy(shifted + 1, bytes.data, (size_t)bytes.length);
        return mq_decode_field(pool, shifted, bytes.length + 1, span.form).text;
    }
    return mq_span_text(span).text;
}

static void read_value(walk_t *walk, mq_reading_t *reading)
{
    const mq_item_t *item = reading->item;

    if (item->name == NULL && item->conditions == NULL) {
        return;
    }
    reading->value = mq_is_number(item) ? mq_read_number(item, reading->span, walk->encoding)
                                        : read_text(item, reading->span);
    reading->is_invalid = reading->value == NULL && item->name && !mq_is_float(item);
    walk->record.flaws += reading->is_invalid;
    if (walk->latest && mq_is_number(item)) {
        wmem_map_insert(walk->latest, item, reading);
    }
}

static bool has_stopped(const walk_t *walk)
{
    return walk->record.is_adrift || walk->record.is_too_long;
}

static mq_reading_t *new_reading(walk_t *walk, const mq_item_t *item, int64_t offset, int index)
{
    mq_span_t data = walk->record.data;
    mq_reading_t *reading = wmem_new0(data.pdu->pool, mq_reading_t);

    walk->record.is_too_long |= --walk->left <= 0;
    reading->item = item;
    reading->index = index;
    reading->span = mq_slice(data, (int)MIN(offset, INT_MAX), index < 0 ? 0 : item->size);
    return reading;
}

/* How often a table occurs, or -1 if its counter does not tell. */
static int count_of(walk_t *walk, const mq_item_t *table)
{
    mq_reading_t *counter = table->counter ? wmem_map_lookup(walk->latest, table->counter) : NULL;

    if (table->counter == NULL) {
        return MAX(table->occurs, 1);
    }
    if (counter == NULL || counter->value == NULL) {
        return -1;
    }
    double count = g_ascii_strtod(counter->value, NULL);

    counter->is_bad_count = count < table->least || count > table->occurs;
    walk->record.flaws += counter->is_bad_count;
    return count >= 0 && count <= table->occurs ? (int)count : -1;
}

static int64_t read_members(walk_t *walk, mq_reading_t *group, int64_t offset);

/* Appends the occurrences of an item that are there, and returns where all of them would end. */
/* NOLINTNEXTLINE(misc-no-recursion): bounded by MQ_DEEPEST_LEVEL */
static int64_t read_item(walk_t *walk, const mq_item_t *item, int64_t offset, mq_reading_t ***end)
{
    int stated = count_of(walk, item);
    int count = stated < 0 ? item->occurs : stated;
    int present = mq_captured(walk->record.data);

    if (count == 0) {
        **end = new_reading(walk, item, offset, -1);
        *end = &(**end)->next;
    }
    for (int i = 0; i < count && !has_stopped(walk); i++) {
        if (offset + (mq_is_group(item) ? 1 : item->size) > present) {
            walk->record.missing = walk->record.missing ? walk->record.missing : item;
            offset += (int64_t)(count - i) * item->size;
            break;
        }
        mq_reading_t *reading = new_reading(walk, item, offset, item->occurs ? i + 1 : 0);

        if (mq_is_group(item)) {
            offset = read_members(walk, reading, offset);
        } else {
            read_value(walk, reading);
            offset += item->size;
        }
        walk->record.conditions += mq_next_condition(reading->item->conditions, reading->item,
                                                     reading->span, reading->value) != NULL;
        **end = reading;
        *end = &reading->next;
    }
    walk->record.is_adrift |= stated < 0;
    return offset;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void excuse(mq_reading_t *reading)
{
    for (; reading; reading = reading->next) {
        reading->is_excused = true;
        excuse(reading->members);
    }
}

/* Only one reading of redefined bytes need apply, and nothing says which. */
static void close_overlay(walk_t *walk, const overlay_t *overlay)
{
    if (overlay->has_valid && walk->record.flaws > overlay->flaws) {
        excuse(*overlay->first);
        walk->record.flaws = overlay->flaws;
    }
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static int64_t read_members(walk_t *walk, mq_reading_t *group, int64_t offset)
{
    mq_reading_t **last = &group->members;
    overlay_t overlay = {last, offset, 0, false};
    int64_t end = offset;

    for (const mq_item_t *item = group->item->first_member; item && !has_stopped(walk);
         item = item->next) {
        if (!item->redefines) {
            close_overlay(walk, &overlay);
            overlay = (overlay_t){last, end + item->slack_before, walk->record.flaws, false};
        }
        int flaws = walk->record.flaws;
        int64_t its_end = read_item(walk, item, overlay.start, &last);

        end = MAX(end, its_end);
        overlay.has_valid |= walk->record.flaws == flaws;
    }
    close_overlay(walk, &overlay);
    end += group->item->slack_after;
    group->span = mq_first(mq_from(walk->record.data, (int)MIN(offset, INT_MAX)),
                           (int)MIN(end - offset, INT_MAX));
    return end;
}

mq_record_t mq_read_record(const mq_copybook_t *copybook, const mq_item_t *root, mq_span_t data,
                           int32_t encoding, int most)
{
    walk_t walk = {{.copybook = copybook, .data = data}, encoding, most, NULL};
    mq_reading_t *reading = new_reading(&walk, root, 0, 0);

    walk.latest = root->varies ? wmem_map_new(data.pdu->pool, g_direct_hash, g_direct_equal) : NULL;
    walk.record.root = reading;
    walk.record.length = mq_is_group(root) ? read_members(&walk, reading, 0) : root->size;
    if (!mq_is_group(root) && root->size > mq_captured(data)) {
        walk.record.missing = root;
    } else if (!mq_is_group(root)) {
        read_value(&walk, reading);
    }
    return walk.record;
}
