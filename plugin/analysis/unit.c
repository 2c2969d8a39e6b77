/* Puts units of work into words.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "analysis/unit.h"

#define MOST_PARTS 4

mq_store_t mq_units = {.record_size = sizeof(mq_unit_t)};

typedef struct {
    const char *object;
    bool is_get;
    unsigned count;
} part_t;

const char *mq_unit_outcome_name(const mq_call_t *call, bool first_pass)
{
    static const char *const names[] = {"open", "committed", "backed out", "in doubt", "unknown"};
    const mq_unit_t *unit = mq_unit(call->unit);
    bool is_final = !first_pass || (unit->ended_in != 0 && call->sighting == MQ_NONE);

    return call->unit != MQ_NONE && is_final && !(call->sighting && mq_was_refused(call))
               ? names[unit->outcome]
               : NULL;
}

/* The last part takes all that the others have no room for. */
static void count_in(part_t *parts, const mq_call_t *call)
{
    part_t own = {mq_object_of(mq_context(call->context)), call->mqi == MQ_MQI_MQGET, 0};
    part_t *part = parts;

    while (part < parts + MOST_PARTS && part->count > 0 &&
           (part->is_get != own.is_get || g_strcmp0(part->object, own.object) != 0)) {
        part++;
    }
    own.count = part->count + 1;
    *part = own;
}

static void say_part(wmem_strbuf_t *text, const part_t *part, bool is_batch)
{
    const char *noun = is_batch ? "message" : part->is_get ? "get" : "put";

    wmem_strbuf_append_printf(text, "%s%u %s%s", wmem_strbuf_get_len(text) ? ", " : "", part->count,
                              noun, part->count == 1 ? "" : "s");
    if (part->object) {
        wmem_strbuf_append_printf(text, " %s %s", part->is_get ? "from" : "to", part->object);
    }
}

const char *mq_describe_unit(wmem_allocator_t *pool, const mq_unit_t *unit)
{
    part_t parts[MOST_PARTS + 1] = {0};

    FOR_EACH_CALL_OF (unit, call) {
        if (!mq_was_refused(call)) {
            count_in(parts, call);
        }
    }
    if (parts[0].count == 0) {
        return NULL;
    }
    wmem_strbuf_t *text = wmem_strbuf_new(pool, "");

    for (int i = 0; i < MOST_PARTS && parts[i].count > 0; i++) {
        say_part(text, &parts[i], unit->is_batch);
    }
    if (parts[MOST_PARTS].count > 0) {
        wmem_strbuf_append_printf(text, ", %u more", parts[MOST_PARTS].count);
    }
    if (unit->has_gap) {
        wmem_strbuf_append(text, ", and maybe more that was not captured");
    }
    return wmem_strbuf_finalize(text);
}
