/* The rules behind the findings.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "analysis/habits.h"

#include "analysis/finding.h"
#include "analysis/sighting.h"
#include "analysis/tracking.h"
#include "analysis/unit.h"
#include "message/identifiers.h"
#include "tree/clock.h"
#include "tree/maps.h"

/* What happens more rarely than this is no habit that costs anything. */
#define LONGEST_PAUSE (30 * (uint64_t)MQ_NS_PER_SECOND)
#define MESSAGES_IN_AN_EXCHANGE 2
#define RECENT_SIGHTINGS 256

typedef struct {
    uint32_t handles; /* that are open */
    bool was_closed;
} queue_use_t;

typedef struct {
    queue_use_t *use;
    uint32_t context;
    uint32_t messages;
} handle_t;

typedef struct mq_habits {
    wmem_map_t *handles; /* by Hobj */
    wmem_map_t *queues;  /* by name */
    uint32_t selecting_get;
    uint8_t msg_id[MQ_ID_SIZE];
    uint8_t correl_id[MQ_ID_SIZE];
} habits_t;

static bool capture_has_gaps;
static uint32_t open_runs; /* of polling, so that most gets need not look for one */

void mq_reset_habits(void)
{
    capture_has_gaps = false;
    open_runs = 0;
}

static habits_t *habits_of(mq_session_t *session)
{
    if (session->habits == NULL) {
        session->habits = wmem_new0(wmem_file_scope(), habits_t);
        session->habits->handles = mq_new_number_map();
        session->habits->queues = mq_new_name_map();
    }
    return session->habits;
}

static void extend_run(mq_finding_kind_t kind, uint32_t context, const mq_event_t *event)
{
    uint32_t subject = mq_subject(kind, context);
    mq_finding_t *finding = mq_finding(subject);

    open_runs += kind == MQ_FINDING_polling && finding->run == 0;
    finding->run = event->pdu->time - finding->last_time > LONGEST_PAUSE ? 1 : finding->run + 1;
    finding->last_time = event->pdu->time;
    mq_observe(subject, finding->run, event->call);
}

static void watch_open(habits_t *habits, const mq_event_t *event)
{
    const char *name = mq_object_of(event->context);
    uint32_t context = mq_call(event->call)->context;
    queue_use_t *use = name ? wmem_map_lookup(habits->queues, name) : NULL;

    if (name == NULL || wmem_map_contains(habits->handles, GINT_TO_POINTER(event->hobj))) {
        return;
    }
    if (use == NULL) {
        use = wmem_new0(wmem_file_scope(), queue_use_t);
        wmem_map_insert(habits->queues, name, use);
    }
    wmem_map_insert(habits->handles, GINT_TO_POINTER(event->hobj),
                    wmem_memdup(wmem_file_scope(), &(handle_t){use, context, 0}, sizeof(handle_t)));
    if (mq_reaches_threshold(MQ_FINDING_handle_leak, ++use->handles)) {
        mq_observe(mq_subject(MQ_FINDING_handle_leak, context), use->handles, event->call);
    }
}

/* A session's first open of a queue is needed, however short the session is. */
static void watch_close(mq_session_t *session, const mq_event_t *event)
{
    const mq_call_t *call = mq_call(event->call);
    handle_t *handle = wmem_map_remove(habits_of(session)->handles, GINT_TO_POINTER(call->hobj));

    if (call->frame == 0) {
        session->habits = NULL;
    } else if (handle) {
        if (handle->messages == 1 && handle->use->was_closed) {
            extend_run(MQ_FINDING_open_per_message, handle->context, event);
        }
        handle->use->handles--;
        handle->use->was_closed = true;
        wmem_free(wmem_file_scope(), handle);
    }
}

static void watch_message(habits_t *habits, const mq_event_t *event)
{
    const mq_call_t *call = mq_call(event->call);
    const mq_struct_t *md = event->message->descriptor;
    handle_t *handle = wmem_map_lookup(habits->handles, GINT_TO_POINTER(call->hobj));

    if (handle) {
        handle->messages++;
    }
    if (call->mqi != MQ_MQI_MQGET || mq_is_browse(call)) {
        return;
    }
    if (open_runs > 0) {
        mq_finding_t *polling = mq_finding(mq_subject(MQ_FINDING_polling, call->context));

        open_runs -= polling->run > 0;
        polling->run = 0;
    }
    int32_t backouts = md ? mq_int(md, MQMD_BackoutCount) : 0;

    if (backouts > 0 && call->has_options) {
        mq_observe(mq_subject(MQ_FINDING_poison_message, call->context), (uint32_t)backouts,
                   event->call);
    }
}

static bool is_waiting_on(uint32_t number, const mq_context_t *getter)
{
    const mq_sighting_t *seen = mq_sighting(number);
    const mq_call_t *put = mq_call(seen->call);
    const mq_context_t *putter = mq_context(put->context);

    return mq_is_put(put) && put->reply_frame != 0 && !mq_was_refused(put) &&
           (put->unit == MQ_NONE || mq_unit(put->unit)->outcome == MQ_UNIT_COMMITTED) &&
           g_strcmp0(putter->queue, getter->queue) == 0 &&
           g_strcmp0(putter->qmgr, getter->qmgr) == 0 && mq_latest_with(seen->msg_id) == number;
}

/* A get on CorrelId that finds only a request with that MsgId is waiting for its reply. */
static const char *why_missed(const habits_t *habits, const mq_sighting_t *seen)
{
    if (mq_is_no_id(habits->msg_id)) {
        return !seen->wants_reply && mq_same_id(seen->msg_id, habits->correl_id)
                   ? "it matched on CorrelId, and that id is the MsgId"
                   : NULL;
    }
    if (mq_same_id(mq_ties(seen)->correl_id, habits->msg_id)) {
        return "it matched on MsgId, and that id is the CorrelId";
    }
    return !mq_is_no_id(habits->correl_id) &&
                   mq_same_id(mq_ties(seen)->correl_id, habits->correl_id) &&
                   !mq_same_id(seen->msg_id, habits->msg_id)
               ? "it matched on an old MsgId too, and its CorrelId is that"
               : NULL;
}

static void look_for_near_miss(const habits_t *habits, const mq_event_t *event)
{
    uint32_t oldest = mq_sightings.count - MIN(mq_sightings.count - 1, RECENT_SIGHTINGS);

    for (uint32_t number = mq_sightings.count - 1; number >= oldest; number--) {
        const char *why = why_missed(habits, mq_sighting(number));

        if (why && is_waiting_on(number, event->context)) {
            uint32_t subject = mq_subject(MQ_FINDING_near_miss, mq_call(event->call)->context);

            if (mq_observe(subject, mq_finding(subject)->count + 1, event->call)) {
                mq_finding(subject)->detail = wmem_strdup_printf(
                    wmem_file_scope(), "%s of frame %u", why, mq_frame_of(mq_sighting(number)));
            }
            return;
        }
    }
}

static void note_selection(habits_t *habits, const mq_event_t *event)
{
    static const uint8_t none[MQ_ID_SIZE];

    memcpy(habits->msg_id, event->msg_id ? event->msg_id : none, MQ_ID_SIZE);
    memcpy(habits->correl_id, event->correl_id ? event->correl_id : none, MQ_ID_SIZE);
    habits->selecting_get =
        mq_is_no_id(habits->msg_id) && mq_is_no_id(habits->correl_id) ? MQ_NONE : event->call;
}

/* IBM's client looks into SYSTEM queues on its own. */
static void watch_empty_get(const habits_t *habits, const mq_event_t *event)
{
    const mq_call_t *call = mq_call(event->call);
    const char *queue = event->context->queue;

    if (call->has_options && call->wait_interval == 0 && !mq_is_browse(call) &&
        !(queue && g_str_has_prefix(queue, "SYSTEM."))) {
        extend_run(MQ_FINDING_polling, call->context, event);
    }
    if (habits->selecting_get == event->call && queue && !capture_has_gaps) {
        look_for_near_miss(habits, event);
    }
}

static void watch_length_of(uint32_t number, uint64_t now, uint32_t call)
{
    const mq_unit_t *unit = mq_unit(number);
    const mq_call_t *first = mq_call(unit->first_call);
    int64_t held = (int64_t)(now - mq_time_of(mq_sighting(first->sighting))) / MQ_NS_PER_SECOND;

    if (unit->first_call != MQ_NONE && !unit->is_batch && !unit->is_doubtful && !unit->has_gap &&
        !mq_was_refused(first) && held > 0 && mq_reaches_threshold(MQ_FINDING_long_uow, held)) {
        mq_observe(mq_subject(MQ_FINDING_long_uow, first->context), (uint32_t)held, call);
    }
}

static void watch_reply(mq_session_t *session, const mq_event_t *event)
{
    const mq_call_t *call = mq_call(event->call);

    if (call->mqi == MQ_MQI_MQOPEN && !mq_was_refused(call)) {
        watch_open(habits_of(session), event);
    } else if (call->mqi == MQ_MQI_MQGET && call->outcome.code == MQRC_NO_MSG_AVAILABLE) {
        watch_empty_get(habits_of(session), event);
    } else if (call->mqi == MQ_MQI_MQDISC && session->is_whole && session->messages > 0 &&
               session->messages <= MESSAGES_IN_AN_EXCHANGE && !mq_has_lost(session->losses)) {
        extend_run(MQ_FINDING_connect_per_message, call->context, event);
    }
    if (call->sighting == MQ_NONE && mq_unit(call->unit)->ended_in == event->pdu->number) {
        watch_length_of(call->unit, call->frame ? call->time : call->reply_time, event->call);
    }
}

void mq_watch(mq_session_t *session, const mq_event_t *event)
{
    mq_mqi_t mqi = mq_call(event->call)->mqi;

    capture_has_gaps |= mq_has_lost(event->losses);
    if (session->follows_loss) {
        session->habits = NULL;
    }
    if (mq_moves_message(event) && mqi != MQ_MQI_NONE) {
        watch_message(habits_of(session), event);
    } else if (mqi == MQ_MQI_MQGET && event->starts_call && (event->msg_id || event->correl_id)) {
        note_selection(habits_of(session), event);
    } else if (mqi == MQ_MQI_MQCLOSE && (event->starts_call || event->ends_call)) {
        watch_close(session, event);
    }
    if (event->ends_call) {
        watch_reply(session, event);
    }
}

static void watch_lost_work(const mq_unit_t *unit)
{
    uint32_t count = 0;

    FOR_EACH_CALL_OF (unit, call) {
        count += !mq_was_refused(call);
    }
    if (count > 0) {
        uint32_t subject = mq_subject(MQ_FINDING_uncommitted, mq_call(unit->last_call)->context);

        if (mq_observe(subject, mq_finding(subject)->count + count, unit->last_call)) {
            mq_line_t line = {.pool = wmem_file_scope()};

            mq_say_unit(&line, "", unit);
            mq_finding(subject)->detail = wmem_strndup(line.pool, line.text, line.length);
        }
    }
}

static void watch_open_call(uint32_t number, uint64_t now)
{
    const mq_call_t *call = mq_call(number);
    int64_t waited = (int64_t)(now - call->time) / MQ_NS_PER_SECOND;

    /* A get may wait as long as it likes, and one that asks for a stream needs no answer. */
    if (call->awaits_reply && call->frame != 0 && !call->untimed && call->mqi != MQ_MQI_NONE &&
        call->mqi != MQ_MQI_MQDISC && call->wait_interval == 0 && waited > 0 &&
        !(call->mqi == MQ_MQI_MQGET && (call->options & MQGMO_WAIT || call->streams))) {
        uint32_t subject = mq_subject(MQ_FINDING_unanswered, call->context);

        if (mq_observe(subject, (uint32_t)MIN(waited, UINT32_MAX), number)) {
            mq_finding(subject)->detail = mq_mqi_name(call->mqi);
        }
    }
}

void mq_watch_end(mq_session_t *session, uint64_t end_of_capture)
{
    /* Where packets get lost, a silent connection proves nothing. */
    uint64_t end = session->link->is_closed || session->link->is_traced || capture_has_gaps
                       ? session->link->last_time
                       : end_of_capture;
    const mq_unit_t *unit = mq_unit(session->local_unit);

    if (session->missed_call) {
        return;
    }
    watch_open_call(session->last_call, end);
    if (session->ending == MQ_BROKEN && unit->outcome == MQ_UNIT_BACKED_OUT) {
        watch_lost_work(unit);
    } else if (session->local_unit != MQ_NONE) {
        watch_length_of(session->local_unit, end, unit->last_call);
    }
}
