/* Shows each event of a session, and its end, to every rule.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "analysis/rules.h"

#include "analysis/finding.h"
#include "analysis/sighting.h"
#include "analysis/unit.h"
#include "capture/clock.h"
#include "message/identifiers.h"

/* What happens more rarely than this costs too little to be a finding. */
#define LONGEST_PAUSE (30 * (uint64_t)MQ_NS_PER_SECOND)
#define MESSAGES_IN_AN_EXCHANGE 2
#define RECENT_SIGHTINGS 256

typedef struct {
    uint32_t open_handles;
    uint32_t closes;
} queue_use_t;

typedef struct {
    queue_use_t *use;
    uint32_t context;
    uint32_t messages;
} handle_t;

typedef struct mq_usage {
    wmem_map_t *handles;    /* by Hobj */
    wmem_map_t *queues;     /* by name */
    uint32_t selecting_get; /* the latest get that asked for these ids */
    uint8_t msg_id[MQ_ID_SIZE];
    uint8_t correl_id[MQ_ID_SIZE];
} usage_t;

/* What a rule looks at: an event, or else the end of the session with its last call. */
typedef struct {
    mq_capture_t *capture;
    mq_session_t *session;
    const mq_event_t *event; /* NULL at the end */
    const mq_call_t *call;
    uint32_t number; /* of the call */
    uint64_t time;
    mq_mqi_t answered; /* the kind of call whose reply this is */
    bool got_message;  /* a get has removed one */
    handle_t *opened;
    handle_t *closed;
} step_t;

static bool observe(const step_t *step, mq_finding_kind_t kind, uint32_t context, uint32_t count)
{
    return mq_observe(step->capture, mq_finding_for(step->capture, kind, context), count,
                      step->number);
}

static mq_finding_t *finding_for(const step_t *step, mq_finding_kind_t kind, uint32_t context)
{
    return mq_finding(step->capture, mq_finding_for(step->capture, kind, context));
}

static void extend_run(const step_t *step, mq_finding_kind_t kind, uint32_t context)
{
    mq_finding_t *finding = finding_for(step, kind, context);

    finding->run = step->time - finding->last_time > LONGEST_PAUSE ? 1 : finding->run + 1;
    finding->last_time = step->time;
    observe(step, kind, context, finding->run);
}

static bool is_empty_get(const step_t *step)
{
    return step->answered == MQ_MQI_MQGET && step->call->outcome.code == MQRC_NO_MSG_AVAILABLE;
}

static void rule_connect_per_message(const step_t *step)
{
    const mq_session_t *session = step->session;

    if (step->answered == MQ_MQI_MQDISC && session->is_whole && session->messages > 0 &&
        session->messages <= MESSAGES_IN_AN_EXCHANGE && !mq_has_lost(session->losses)) {
        extend_run(step, MQ_FINDING_connect_per_message, step->call->context);
    }
}

/* A session's first open of a queue is needed, however short the session is. */
static void rule_open_per_message(const step_t *step)
{
    if (step->closed && step->closed->messages == 1 && step->closed->use->closes > 1) {
        extend_run(step, MQ_FINDING_open_per_message, step->closed->context);
    }
}

/* IBM's client looks into SYSTEM queues on its own. */
static void rule_polling(const step_t *step)
{
    const mq_call_t *call = step->call;

    if (step->got_message && step->capture->polling_runs > 0) {
        mq_finding_t *finding = finding_for(step, MQ_FINDING_polling, call->context);

        step->capture->polling_runs -= finding->run > 0;
        finding->run = 0;
    } else if (is_empty_get(step) && call->has_options && call->wait_interval == 0 &&
               !mq_is_browse(call) &&
               !(step->event->context->queue &&
                 g_str_has_prefix(step->event->context->queue, "SYSTEM."))) {
        step->capture->polling_runs +=
            finding_for(step, MQ_FINDING_polling, call->context)->run == 0;
        extend_run(step, MQ_FINDING_polling, call->context);
    }
}

static void rule_poison_message(const step_t *step)
{
    const mq_struct_t *md = step->got_message ? step->event->message->descriptor : NULL;
    int32_t backouts = md ? mq_int(md, MQMD_BackoutCount) : 0;

    if (backouts > 0 && step->call->has_options) {
        observe(step, MQ_FINDING_poison_message, step->call->context, (uint32_t)backouts);
    }
}

static bool has_lost_work(const step_t *step)
{
    return step->event == NULL && step->session->ending == MQ_BROKEN &&
           mq_unit(step->capture, step->session->local_unit)->outcome == MQ_UNIT_BACKED_OUT;
}

static void rule_uncommitted(const step_t *step)
{
    mq_capture_t *capture = step->capture;
    uint32_t count = 0;

    if (!has_lost_work(step)) {
        return;
    }
    const mq_unit_t *unit = mq_unit(capture, step->session->local_unit);
    uint32_t number =
        mq_finding_for(capture, MQ_FINDING_uncommitted, mq_call(capture, unit->last_call)->context);
    mq_finding_t *finding = mq_finding(capture, number);
    mq_line_t line = {.pool = wmem_file_scope()};

    FOR_EACH_CALL_OF (capture, unit, call) {
        count += !mq_was_refused(call);
    }
    if (count > 0 && mq_observe(capture, number, finding->count + count, unit->last_call)) {
        mq_say_unit(capture, &line, "", unit);
        finding->detail = wmem_strndup(line.pool, line.text, line.length);
    }
}

/* A unit is measured at the call that ends it, or else at the end of its session. */
static void rule_long_uow(const step_t *step)
{
    mq_capture_t *capture = step->capture;
    const mq_call_t *call = step->call;

    if (step->event ? !step->answered || call->sighting != MQ_NONE : has_lost_work(step)) {
        return;
    }
    const mq_unit_t *unit = mq_unit(capture, step->event ? call->unit : step->session->local_unit);
    const mq_call_t *first = mq_call(capture, unit->first_call);
    uint64_t end = step->event == NULL ? step->time : call->frame ? call->time : call->reply_time;
    int64_t held = (int64_t)(end - mq_time_of(capture, mq_sighting(capture, first->sighting))) /
                   MQ_NS_PER_SECOND;

    if (unit->first_call != MQ_NONE &&
        (step->event == NULL || unit->ended_in == step->event->pdu->number) && !unit->is_batch &&
        !unit->is_doubtful && !unit->has_gap && !mq_was_refused(first) && held > 0 &&
        mq_reaches_threshold(MQ_FINDING_long_uow, held)) {
        mq_observe(capture, mq_finding_for(capture, MQ_FINDING_long_uow, first->context),
                   (uint32_t)held, step->event ? step->number : unit->last_call);
    }
}

static void rule_handle_leak(const step_t *step)
{
    if (step->opened &&
        mq_reaches_threshold(MQ_FINDING_handle_leak, step->opened->use->open_handles)) {
        observe(step, MQ_FINDING_handle_leak, step->opened->context,
                step->opened->use->open_handles);
    }
}

/* A get may wait as long as it likes, and one that asks for a stream needs no answer. */
static void rule_unanswered(const step_t *step)
{
    const mq_call_t *call = step->call;
    int64_t waited = step->event ? 0 : (int64_t)(step->time - call->time) / MQ_NS_PER_SECOND;

    if (waited > 0 && call->awaits_reply && call->frame != 0 && !call->untimed &&
        call->mqi != MQ_MQI_NONE && call->mqi != MQ_MQI_MQDISC && call->wait_interval == 0 &&
        !(call->mqi == MQ_MQI_MQGET && (call->options & MQGMO_WAIT || call->streams)) &&
        observe(step, MQ_FINDING_unanswered, call->context, (uint32_t)MIN(waited, UINT32_MAX))) {
        finding_for(step, MQ_FINDING_unanswered, call->context)->detail = mq_mqi_name(call->mqi);
    }
}

static bool is_waiting_on(mq_capture_t *capture, uint32_t number, const mq_context_t *getter)
{
    const mq_sighting_t *seen = mq_sighting(capture, number);
    const mq_call_t *put = mq_call(capture, seen->call);
    const mq_context_t *putter = mq_context(capture, put->context);

    return mq_is_put(put) && put->reply_frame != 0 && !mq_was_refused(put) &&
           (put->unit == MQ_NONE || mq_unit(capture, put->unit)->outcome == MQ_UNIT_COMMITTED) &&
           g_strcmp0(putter->queue, getter->queue) == 0 &&
           g_strcmp0(putter->qmgr, getter->qmgr) == 0 &&
           mq_latest_with(capture, seen->msg_id) == number;
}

/* A get on CorrelId that finds only a request with that MsgId is waiting for its reply. */
static const char *why_missed(const usage_t *get, const mq_sighting_t *seen,
                              const uint8_t *correl_id)
{
    if (mq_is_no_id(get->msg_id)) {
        return !seen->wants_reply && mq_same_id(seen->msg_id, get->correl_id)
                   ? "it matched on CorrelId, and that id is the MsgId"
                   : NULL;
    }
    if (mq_same_id(correl_id, get->msg_id)) {
        return "it matched on MsgId, and that id is the CorrelId";
    }
    return !mq_is_no_id(get->correl_id) && mq_same_id(correl_id, get->correl_id) &&
                   !mq_same_id(seen->msg_id, get->msg_id)
               ? "it matched on an old MsgId too, and its CorrelId is that"
               : NULL;
}

static void rule_near_miss(const step_t *step)
{
    mq_capture_t *capture = step->capture;
    const usage_t *usage = step->session->usage;
    uint32_t count = capture->sightings.count;

    if (!is_empty_get(step) || usage->selecting_get != step->number ||
        step->event->context->queue == NULL || capture->has_gaps) {
        return;
    }
    for (uint32_t number = count - 1; number >= count - MIN(count - 1, RECENT_SIGHTINGS);
         number--) {
        const mq_sighting_t *seen = mq_sighting(capture, number);
        const char *why = why_missed(usage, seen, mq_ties(capture, seen)->correl_id);

        if (why && is_waiting_on(capture, number, step->event->context)) {
            mq_finding_t *finding = finding_for(step, MQ_FINDING_near_miss, step->call->context);

            if (observe(step, MQ_FINDING_near_miss, step->call->context, finding->count + 1)) {
                finding->detail = wmem_strdup_printf(wmem_file_scope(), "%s of frame %u", why,
                                                     mq_frame_of(capture, seen));
            }
            return;
        }
    }
}

static handle_t *open_handle(usage_t *usage, const mq_event_t *event)
{
    const char *name = mq_object_of(event->context);
    queue_use_t *use = name ? wmem_map_lookup(usage->queues, name) : NULL;

    if (name == NULL || wmem_map_contains(usage->handles, GINT_TO_POINTER(event->hobj))) {
        return NULL;
    }
    if (use == NULL) {
        use = wmem_new0(wmem_file_scope(), queue_use_t);
        wmem_map_insert(usage->queues, name, use);
    }
    handle_t *handle = wmem_new(wmem_file_scope(), handle_t);

    *handle = (handle_t){use, mq_call_in(event)->context, 0};
    use->open_handles++;
    wmem_map_insert(usage->handles, GINT_TO_POINTER(event->hobj), handle);
    return handle;
}

static void note_selection(usage_t *usage, const mq_event_t *event)
{
    static const uint8_t none[MQ_ID_SIZE];

    memcpy(usage->msg_id, event->msg_id ? event->msg_id : none, MQ_ID_SIZE);
    memcpy(usage->correl_id, event->correl_id ? event->correl_id : none, MQ_ID_SIZE);
    usage->selecting_get =
        mq_is_no_id(usage->msg_id) && mq_is_no_id(usage->correl_id) ? MQ_NONE : event->call;
}

static void follow_usage(step_t *step, usage_t *usage, const mq_event_t *event)
{
    const mq_call_t *call = step->call;

    if (mq_moves_message(event) && call->mqi != MQ_MQI_NONE) {
        handle_t *handle = wmem_map_lookup(usage->handles, GINT_TO_POINTER(call->hobj));

        step->got_message = call->mqi == MQ_MQI_MQGET && !mq_is_browse(call);
        if (handle) {
            handle->messages++;
        }
    } else if (call->mqi == MQ_MQI_MQGET && event->starts_call &&
               (event->msg_id || event->correl_id)) {
        note_selection(usage, event);
    } else if (step->answered == MQ_MQI_MQOPEN && !mq_was_refused(call)) {
        step->opened = open_handle(usage, event);
    } else if (call->mqi == MQ_MQI_MQCLOSE &&
               (step->closed = wmem_map_remove(usage->handles, GINT_TO_POINTER(call->hobj))) !=
                   NULL) {
        step->closed->use->open_handles--;
        step->closed->use->closes++;
    }
}

static void apply(const step_t *step)
{
#define FINDING(kind, ...) rule_##kind(step);
#include "fields/findings.def"
#undef FINDING
}

void mq_apply_rules(mq_session_t *session, const mq_event_t *event)
{
    const mq_call_t *call = mq_call_in(event);
    step_t step = {event->capture,
                   session,
                   event,
                   call,
                   event->call,
                   event->pdu->time,
                   .answered = event->ends_call ? call->mqi : MQ_MQI_NONE};

    event->capture->has_gaps |= mq_has_lost(event->losses);
    /* After a loss, or a close whose request was not seen, it is not known which handles are open.
     */
    if (session->usage == NULL || session->follows_loss ||
        (call->mqi == MQ_MQI_MQCLOSE && call->frame == 0)) {
        session->usage = wmem_new0(wmem_file_scope(), usage_t);
        session->usage->handles = mq_new_number_map();
        session->usage->queues = mq_new_name_map();
    }
    follow_usage(&step, session->usage, event);
    apply(&step);
    if (step.closed) {
        wmem_free(wmem_file_scope(), step.closed);
    }
}

void mq_apply_rules_at_end(mq_capture_t *capture, mq_session_t *session, uint64_t end_of_capture)
{
    /* Where packets get lost, a silent connection proves nothing. */
    bool ends_early = session->link->is_closed || session->link->is_traced || capture->has_gaps;

    if (!session->missed_call) {
        apply(&(step_t){capture, session, NULL, mq_call(capture, session->last_call),
                        session->last_call,
                        .time = ends_early ? session->link->last_time : end_of_capture});
    }
}
