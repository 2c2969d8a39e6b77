/* Takes the earliest of the records that are next for each clock.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "tools/captures/merger.h"

#include "tools/captures/writer.h"

typedef struct lane {
    reader_t reader;
    const part_t *part; /* that is open; NULL if none is */
    const uint8_t *data;
} lane_t;

static bool is_before(const part_t *one, const part_t *other)
{
    return one->first != other->first ? one->first < other->first : one < other;
}

static void open_next_part(const join_t *join, lane_t *lane, unsigned clock)
{
    const part_t *next = NULL;

    for (const part_t *part = join->parts; part < join->parts + join->count; part++) {
        if (part->packets > 0 && part->clock == clock &&
            (!lane->part || is_before(lane->part, part)) &&
            (next == NULL || is_before(part, next))) {
            next = part;
        }
    }
    if (lane->part) {
        reader_close(&lane->reader);
    }
    if ((lane->part = next) != NULL) {
        reader_open(&lane->reader, next->source.path, false);
    }
}

static bool is_wanted(const lane_t *lane)
{
    const GArray *repeats = lane->part->repeats;

    return lane->reader.record.rec_type == REC_TYPE_PACKET &&
           !(repeats && lane->reader.frames < repeats->len &&
             g_array_index(repeats, bool, lane->reader.frames));
}

/* A file that is still being written is read only as far as it went when it was first read. */
static void advance(const join_t *join, lane_t *lane, unsigned clock)
{
    while (lane->part) {
        lane->data = lane->reader.file && lane->reader.frames < lane->part->source.frames
                         ? reader_next(&lane->reader)
                         : NULL;
        if (lane->data == NULL) {
            open_next_part(join, lane, clock);
        } else if (is_wanted(lane)) {
            int64_t time = MAX(time_of_record(&lane->reader.record) - join->clocks[clock].skew, 0);

            lane->reader.record.ts = (nstime_t){time / NS_PER_SECOND, (int)(time % NS_PER_SECOND)};
            return;
        }
    }
}

bool merger_open(merger_t *merger, const source_t *source)
{
    const join_t *join = source->join;

    *merger = (merger_t){join, .lanes = g_new0(lane_t, join ? join->clock_count + 1 : 1)};
    if (join == NULL) {
        merger->reader = &merger->lanes->reader;
        return reader_open(merger->reader, source->path, false);
    }
    for (unsigned clock = 0; clock < join->clock_count; clock++) {
        open_next_part(join, &merger->lanes[clock], clock);
        advance(join, &merger->lanes[clock], clock);
    }
    return true;
}

void merger_close(merger_t *merger)
{
    for (unsigned i = 0; i < (merger->join ? merger->join->clock_count : 1); i++) {
        if (merger->join == NULL || merger->lanes[i].part) {
            reader_close(&merger->lanes[i].reader);
        }
    }
    g_free(merger->lanes);
}

const uint8_t *merger_next(merger_t *merger)
{
    lane_t *earliest = NULL;

    merger->frames++;
    if (merger->join == NULL) {
        return reader_next(merger->reader);
    }
    for (unsigned clock = 0; clock < merger->join->clock_count; clock++) {
        lane_t *lane = &merger->lanes[clock];

        if (&lane->reader == merger->reader) {
            advance(merger->join, lane, clock);
        }
        if (lane->part && (earliest == NULL || time_of_record(&lane->reader.record) <
                                                   time_of_record(&earliest->reader.record))) {
            earliest = lane;
        }
    }
    merger->reader = earliest ? &earliest->reader : NULL;
    return earliest ? earliest->data : NULL;
}

wtap *only_file_of(const merger_t *merger)
{
    return merger->join ? NULL : merger->lanes->reader.file;
}

int write_joined(const source_t *source, FILE *file)
{
    merger_t merger;
    int error = 0;
    wtap_dumper *dumper = start_copy(source->join->interfaces, NULL, file, &error);

    merger_open(&merger, source);
    for (const uint8_t *data; !error && (data = merger_next(&merger)) != NULL;) {
        strip_record(&source->join->interfaces, &merger.reader->record);
        reader_dump(merger.reader, dumper, data, &error);
    }
    merger_close(&merger);
    end_copy(dumper, &error);
    return error;
}
