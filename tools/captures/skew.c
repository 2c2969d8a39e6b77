/* A difference between two clocks has the travel time in it, which the other direction cancels.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "tools/captures/skew.h"

/* Messages whose differences lie so close together did not wait on a queue. */
#define PROMPT (NS_PER_SECOND / 20)
#define ENOUGH_MESSAGES 3

static int compare_times(const void *left, const void *right)
{
    int64_t one = *(const int64_t *)left;
    int64_t other = *(const int64_t *)right;

    return (one > other) - (one < other);
}

/* The sorted differences of a clock from those that are set, in one direction. */
static GArray *differences(const join_t *join, const GArray *evidence, evidence_t wanted)
{
    GArray *found = g_array_new(FALSE, FALSE, sizeof(int64_t));

    for (unsigned i = 0; i < evidence->len; i++) {
        const evidence_t *one = &g_array_index(evidence, evidence_t, i);
        bool is_second = one->clocks[1] == wanted.clocks[1];
        const host_clock_t *other = &join->clocks[one->clocks[!is_second]];

        if (one->kind == wanted.kind && one->clocks[is_second] == wanted.clocks[1] &&
            other->is_set && (one->is_forward == is_second) == wanted.is_forward) {
            int64_t difference = other->skew + (is_second ? one->difference : -one->difference);

            g_array_append_val(found, difference);
        }
    }
    g_array_sort(found, compare_times);
    return found;
}

static int64_t median_of(const GArray *times)
{
    return g_array_index(times, int64_t, times->len / 2);
}

/* A message arrives after it was sent, so each direction gives a bound. */
static host_clock_t from_messages(const GArray *arriving, const GArray *leaving)
{
    int64_t most = arriving->len ? g_array_index(arriving, int64_t, 0) : 0;
    int64_t least = leaving->len ? g_array_index(leaving, int64_t, leaving->len - 1) : 0;

    if (arriving->len && leaving->len) {
        return (host_clock_t){most / 2 + least / 2, true, true, false};
    }
    const GArray *all = arriving->len ? arriving : leaving;
    int64_t bound = arriving->len ? most - 1000 : least + 1000;
    bool is_known = most < 0 || least > 0 ||
                    (all->len >= ENOUGH_MESSAGES && ABS(median_of(all) - bound) < PROMPT);

    return (host_clock_t){is_known ? bound : 0, true, is_known, true};
}

static bool set_clock(join_t *join, const GArray *evidence, unsigned number, evidence_kind_t kind)
{
    GArray *forward = differences(join, evidence, (evidence_t){kind, {0, number}, 0, true});
    GArray *backward = differences(join, evidence, (evidence_t){kind, {0, number}, 0, false});
    bool has_any = forward->len + backward->len > 0;

    if (has_any && kind == SAME_MESSAGE) {
        join->clocks[number] = from_messages(forward, backward);
    } else if (has_any) {
        join->clocks[number] = (host_clock_t){median_of(forward->len ? forward : backward) / 2 +
                                                  median_of(backward->len ? backward : forward) / 2,
                                              true, true, false};
    }
    g_array_unref(forward);
    g_array_unref(backward);
    return has_any;
}

/* Returns whether it could set one more. That is known only if the others are. */
static bool set_next_clock(join_t *join, const GArray *evidence, bool are_known)
{
    for (evidence_kind_t kind = 0; kind < EVIDENCE_KINDS; kind++) {
        for (unsigned number = 0; number < join->clock_count; number++) {
            if (!join->clocks[number].is_set && set_clock(join, evidence, number, kind)) {
                join->clocks[number].is_known &= are_known;
                return true;
            }
        }
    }
    return false;
}

/* Clocks that have nothing in common with the first may still be set by each other. */
void find_skews(join_t *join, const GArray *evidence)
{
    for (unsigned number = 0; number < join->clock_count; number++) {
        if (!join->clocks[number].is_set) {
            join->clocks[number] = (host_clock_t){0, true, number == 0, false};
            while (set_next_clock(join, evidence, number == 0)) {
            }
        }
    }
}
