/* Sums up the records of analysis/ in the tables of the overview.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "report/tables.h"

#include "analysis/finding.h"
#include "analysis/incident.h"
#include "analysis/session.h"
#include "analysis/sighting.h"
#include "analysis/unit.h"
#include "message/identifiers.h"
#include "report/tally.h"
#include "report/timeline.h"
#include "tree/names.h"

#define MEDIAN 50
#define NEARLY_ALL 99
#define ALL 100

enum { PUT, GOT, REFUSED, BACKED_OUT, SEEN, BYTES };

static void write_findings(mq_overview_t *overview)
{
    mq_capture_t *capture = overview->capture;

    mq_start_table(overview, "findings", "Findings", MQ_AS_SENTENCES, true);
    for (uint32_t number = 1; number < capture->findings.count; number++) {
        const mq_finding_t *finding = mq_finding(capture, number);

        if (finding->frame != 0 && mq_has_call(overview, finding->call)) {
            MQ_ADD_ROW(
                overview,
                MQ_TEXT("text", NULL, mq_finding_text(capture, overview->pool, finding, false)),
                MQ_TEXT("kind", NULL, mq_finding_name(finding->kind)),
                MQ_TEXT("appl", NULL, mq_context(capture, finding->context)->appl),
                MQ_TEXT("queue", NULL, mq_finding_object(capture, finding)),
                MQ_NUMBER("count", NULL, finding->count), MQ_NUMBER("frame", NULL, finding->frame),
                MQ_TEXT("filter", NULL, mq_finding_filter(capture, overview->pool, finding)));
        }
    }
}

static const char *host_of(wmem_allocator_t *pool, const char *client)
{
    const char *port = client ? strrchr(client, ':') : NULL;

    return port ? wmem_strndup(pool, client, (size_t)(port - client)) : client;
}

/* As "JMS 9.4.5.0" for MQJM09040500. */
static const char *product_text(wmem_allocator_t *pool, const char *product, const char *version)
{
    static const char *const names[][2] = {
        {"MQJB", "Java"}, {"MQJM", "JMS"}, {"MQCC", "C"}, {"MQMM", "MQ"}, {"MQNM", ".NET"}};

    for (size_t i = 0; version && i < G_N_ELEMENTS(names); i++) {
        if (g_str_has_prefix(product, names[i][0])) {
            return wmem_strjoin(pool, " ", names[i][1], version, NULL);
        }
    }
    return version ? wmem_strdup_printf(pool, "%.4s %s", product, version) : product;
}

static void add_client(mq_overview_t *overview, const mq_tally_t *row)
{
    static const char *const endings[] = {[MQ_DISCONNECTED] = "disconnected",
                                          [MQ_BROKEN] = "broken",
                                          [MQ_REFUSED] = "refused",
                                          [MQ_STILL_OPEN] = "open",
                                          [MQ_END_UNSEEN] = "unknown"};
    const char *product = row->names[4];
    const char *version = product ? mq_product_version(overview->pool, product) : NULL;
    wmem_strbuf_t *words = wmem_strbuf_new(overview->pool, "");
    int64_t all = 0;

    for (size_t i = 0; i < G_N_ELEMENTS(endings); all += row->counts[i++]) {
        if (row->counts[i] > 0) {
            wmem_strbuf_append_printf(words, "%s%" PRId64 " %s", all ? ", " : "", row->counts[i],
                                      endings[i]);
        }
    }
#define ENDING(ending) MQ_NUMBER(endings[ending], NULL, row->counts[ending])
    MQ_ADD_ROW(overview, MQ_TEXT("address", "Address", row->names[0]),
               MQ_TEXT("appl", "Application", row->names[1]),
               MQ_TEXT("user", "User", row->names[2]), MQ_TEXT("channel", "Channel", row->names[3]),
               MQ_TEXT("product", NULL, product), MQ_TEXT("version", NULL, version),
               MQ_TEXT(NULL, "Product", product_text(overview->pool, product, version)),
               MQ_BOOLEAN("tls", "TLS", row->names[5] != NULL), MQ_NUMBER("connections", NULL, all),
               MQ_TEXT(NULL, "Connections", wmem_strbuf_get_str(words)), ENDING(MQ_DISCONNECTED),
               ENDING(MQ_BROKEN), ENDING(MQ_REFUSED), ENDING(MQ_STILL_OPEN), ENDING(MQ_END_UNSEEN));
}

static void write_clients(mq_overview_t *overview)
{
    mq_tallies_t table = mq_new_tallies(overview->pool);
    const mq_tally_t *row;

    for (uint32_t number = 1; number < overview->capture->sessions.count; number++) {
        const mq_session_t *session = mq_session(overview->capture, number);
        const mq_context_t *context = mq_context(overview->capture, session->context);

        if (mq_has_conversation(overview, context->conversation)) {
            mq_tally(&table,
                     MQ_NAMES(host_of(overview->pool, context->client), context->appl,
                              context->user, context->channel, session->link->product,
                              session->link->is_tls ? "" : NULL),
                     session)
                ->counts[session->ending]++;
        }
    }
    mq_start_table(overview, "clients", "Clients", MQ_AS_GRID, false);
    for (unsigned i = 0; (row = mq_tally_at(&table, i)) != NULL; i++) {
        add_client(overview, row);
    }
}

static int column_for(mq_capture_t *capture, const mq_call_t *call)
{
    if (mq_was_refused(call)) {
        return REFUSED;
    }
    if (mq_was_backed_out(capture, call)) {
        return BACKED_OUT;
    }
    return mq_is_put(call) ? PUT : call->mqi == MQ_MQI_MQGET && !mq_is_browse(call) ? GOT : SEEN;
}

static void count_message(mq_capture_t *capture, mq_tallies_t *table, const char *queue,
                          const mq_sighting_t *seen)
{
    mq_tally_t *row = mq_tally(table, MQ_NAMES(queue), seen);
    const mq_sighting_t *before = mq_sighting(capture, seen->previous);
    int column = column_for(capture, mq_call(capture, seen->call));

    row->counts[column]++;
    row->counts[BYTES] += column == REFUSED ? 0 : seen->length;
    for (int hops = 0; column == GOT && before->flow == seen->flow && hops < MQ_MOST_HOPS; hops++) {
        if (mq_is_put(mq_call(capture, before->call))) {
            mq_add_duration(table, row,
                            (int64_t)(mq_time_of(capture, seen) - mq_time_of(capture, before)));
            return;
        }
        before = mq_sighting(capture, before->previous);
    }
}

static void write_queues(mq_overview_t *overview)
{
    mq_capture_t *capture = overview->capture;
    mq_tallies_t table = mq_new_tallies(overview->pool);
    mq_tally_t *row;

    for (uint32_t number = 1; number < capture->sightings.count; number++) {
        const mq_sighting_t *seen = mq_sighting(capture, number);
        const mq_context_t *context = mq_context_of_message(capture, mq_call(capture, seen->call));

        if (!mq_has_call(overview, seen->call)) {
            continue;
        }
        if (context->destinations == NULL) {
            count_message(capture, &table, mq_object_of(context), seen);
            continue;
        }
        for (const char **queue = mq_objects_of(overview->pool, context); *queue; queue++) {
            count_message(capture, &table, *queue, seen);
        }
    }
    mq_start_table(overview, "queues", "Queues", MQ_AS_GRID, false);
    for (unsigned i = 0; (row = mq_tally_at(&table, i)) != NULL; i++) {
        MQ_ADD_ROW(overview, MQ_TEXT("queue", "Queue", row->names[0]),
                   MQ_NUMBER("put", "Put", row->counts[PUT]),
                   MQ_NUMBER("got", "Got", row->counts[GOT]),
                   MQ_NUMBER("refused", "Refused", row->counts[REFUSED]),
                   MQ_NUMBER("backed_out", "Backed out", row->counts[BACKED_OUT]),
                   MQ_NUMBER("seen", "Seen", row->counts[SEEN]),
                   MQ_NUMBER("bytes", "Bytes", row->counts[BYTES]),
                   MQ_DURATION("median_wait", "Put to get", mq_percentile(row, MEDIAN)),
                   MQ_DURATION("worst_wait", "Worst", mq_percentile(row, ALL)));
    }
}

static void write_calls(mq_overview_t *overview)
{
    mq_tallies_t table = mq_new_tallies(overview->pool);
    mq_tally_t *row;

    for (uint32_t number = 1; number < overview->capture->calls.count; number++) {
        const mq_call_t *call = mq_call(overview->capture, number);

        /* A negotiation that was accepted has left a record which nothing completes. */
        if (call->mqi != MQ_MQI_NONE && call->context != MQ_NONE && mq_has_call(overview, number)) {
            row = mq_tally(&table,
                           MQ_NAMES(mq_mqi_name(call->mqi), call->wait_interval ? "" : NULL), call);
            row->counts[0]++;
            row->counts[1] += mq_is_failure(call->outcome);
            mq_add_duration(&table, row,
                            mq_is_timed(call) ? (int64_t)(call->reply_time - call->time) : -1);
        }
    }
    mq_start_table(overview, "calls", "Calls", MQ_AS_GRID, false);
    for (unsigned i = 0; (row = mq_tally_at(&table, i)) != NULL; i++) {
        MQ_ADD_ROW(overview, MQ_TEXT("mqi", NULL, row->names[0]),
                   MQ_TEXT(NULL, "Call",
                           wmem_strconcat(overview->pool, row->names[0],
                                          row->names[1] ? " (waiting)" : "", NULL)),
                   MQ_BOOLEAN("waiting", NULL, row->names[1] != NULL),
                   MQ_NUMBER("count", "Count", row->counts[0]),
                   MQ_NUMBER("failed", "Failed", row->counts[1]),
                   MQ_DURATION("median", "Median", mq_percentile(row, MEDIAN)),
                   MQ_DURATION("p99", "99%", mq_percentile(row, NEARLY_ALL)),
                   MQ_DURATION("worst", "Worst", mq_percentile(row, ALL)));
    }
}

static const char *name_of(const mq_incident_t *incident)
{
    int32_t code = incident->outcome.code;

    switch (incident->kind) {
    case MQ_FAILURE:
        return mq_outcome_name(incident->outcome);
    case MQ_BRIDGE_ERROR:
        return incident->text;
    case MQ_UNREAD:
        return mq_cause_name((mq_cause_t)code);
    default:
        return mq_name_of(incident->kind == MQ_FAULT ? MQFAULT_Reason : MQDLH_Reason, code);
    }
}

/* A message counts once, however often it is browsed or passed on, and not if it was refused. */
static bool counts_again(mq_capture_t *capture, wmem_map_t *counted, const mq_incident_t *incident)
{
    const mq_call_t *call = mq_call(capture, incident->call);
    uint32_t previous = mq_sighting(capture, call->sighting)->previous;

    if (!mq_took_effect(capture, mq_sighting(capture, call->sighting))) {
        return false;
    }
    wmem_map_insert(counted, GUINT_TO_POINTER(call->sighting), NULL);
    return call->mqi != MQ_MQI_MQGET || !wmem_map_contains(counted, GUINT_TO_POINTER(previous));
}

static bool has_incident(const mq_overview_t *overview, const mq_incident_t *incident)
{
    return mq_has_frame(overview, incident->frame) || mq_has_call(overview, incident->call);
}

static mq_tallies_t tally_incidents(const mq_overview_t *overview, mq_incident_kind_t kind)
{
    mq_capture_t *capture = overview->capture;
    wmem_allocator_t *pool = overview->pool;
    mq_tallies_t table = mq_new_tallies(pool);
    wmem_map_t *counted = wmem_map_new(pool, g_direct_hash, g_direct_equal);

    for (uint32_t number = 1; number < capture->incidents.count; number++) {
        const mq_incident_t *incident = mq_incident(capture, number);
        bool names_caller = kind == MQ_FAILURE || kind == MQ_FAULT;
        bool is_message = kind == MQ_DEAD_LETTER || kind == MQ_BRIDGE_ERROR;

        if (incident->kind == kind && has_incident(overview, incident) &&
            (!is_message || counts_again(capture, counted, incident))) {
            const char *name = name_of(incident);

            mq_tally(
                &table,
                MQ_NAMES(
                    name ? name : wmem_strdup_printf(pool, "%d", incident->outcome.code),
                    kind == MQ_UNREAD ? NULL : incident->queue,
                    names_caller ? incident->appl : NULL, names_caller ? incident->channel : NULL,
                    kind == MQ_FAILURE ? mq_mqi_name(mq_call(capture, incident->call)->mqi) : NULL),
                incident)
                ->counts[0]++;
        }
    }
    return table;
}

static void write_incidents(mq_overview_t *overview, mq_incident_kind_t kind, const char *key,
                            const char *title)
{
    mq_tallies_t table = tally_incidents(overview, kind);
    const mq_tally_t *row;

    mq_start_table(overview, key, title, MQ_AS_GRID, true);
    for (unsigned i = 0; (row = mq_tally_at(&table, i)) != NULL; i++) {
        const mq_incident_t *first = row->first;

        const char *code = wmem_strdup_printf(overview->pool, "%d", first->outcome.code);
        const char *reason =
            strcmp(code, row->names[0])
                ? wmem_strdup_printf(overview->pool, "%s (%s)", row->names[0], code)
                : code;

#define HOW_OFTEN                                                                                  \
    MQ_NUMBER("count", "Count", row->counts[0]), MQ_NUMBER("frame", "Frame", first->frame),        \
        MQ_MOMENT("first", kind == MQ_DEAD_LETTER ? "First (UTC)" : NULL, first->time),            \
        MQ_MOMENT("last", kind == MQ_DEAD_LETTER ? "Last (UTC)" : NULL,                            \
                  ((const mq_incident_t *)row->last)->time)
#define WHY                                                                                        \
    MQ_TEXT("reason_name", NULL, row->names[0]), MQ_NUMBER("reason", NULL, first->outcome.code),   \
        MQ_TEXT(NULL, "Reason", reason)
        if (kind == MQ_UNREAD) {
            MQ_ADD_ROW(overview, MQ_TEXT("cause", "Cause", row->names[0]), HOW_OFTEN);
        } else if (kind == MQ_BRIDGE_ERROR) {
            MQ_ADD_ROW(overview, MQ_TEXT("error", "Error", row->names[0]),
                       MQ_TEXT("queue", "Queue", row->names[1]), HOW_OFTEN);
        } else if (kind == MQ_DEAD_LETTER) {
            MQ_ADD_ROW(overview, WHY, MQ_TEXT("destination", "Destination", row->names[1]),
                       HOW_OFTEN);
        } else {
            MQ_ADD_ROW(overview, WHY, MQ_TEXT("mqi", "Call", row->names[4]),
                       MQ_TEXT("queue", "Queue", row->names[1]),
                       MQ_TEXT("appl", "Application", row->names[2]),
                       MQ_TEXT("channel", "Channel", row->names[3]), HOW_OFTEN);
        }
    }
}

void mq_fill_overview(mq_overview_t *overview)
{
    overview->pool = wmem_allocator_new(WMEM_ALLOCATOR_BLOCK);
    write_findings(overview);
    write_clients(overview);
    write_queues(overview);
    write_calls(overview);
    write_incidents(overview, MQ_FAILURE, "failures", "Failures");
    write_incidents(overview, MQ_FAULT, "faults", "Faults");
    write_incidents(overview, MQ_DEAD_LETTER, "dead_letters", "Dead letters");
    write_incidents(overview, MQ_BRIDGE_ERROR, "bridge_errors", "Errors from CICS and IMS");
    write_incidents(overview, MQ_UNREAD, "incomplete", "Could not be read");
    mq_write_timeline(overview);
}
