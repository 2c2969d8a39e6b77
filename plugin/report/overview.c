/* Sums up the records of analysis/.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "report/overview.h"

#include "analysis/finding.h"
#include "analysis/incident.h"
#include "analysis/session.h"
#include "analysis/sighting.h"
#include "analysis/unit.h"
#include "message/identifiers.h"
#include "report/table.h"
#include "report/timeline.h"
#include "tree/names.h"

#define MEDIAN 50
#define NEARLY_ALL 99
#define ALL 100

enum { PUT, GOT, REFUSED, BACKED_OUT, SEEN, BYTES };

static void write_findings(mq_overview_t *overview)
{
    overview->start_section(overview, "findings", "Findings");
    for (uint32_t number = 1; number < mq_findings.count; number++) {
        const mq_finding_t *finding = mq_finding(number);
        const mq_context_t *context = mq_context(finding->context);

        if (finding->frame != 0) {
            MQ_ADD_ROW(overview, MQ_TEXT("text", mq_finding_text(overview->pool, finding, false)),
                       MQ_TEXT("kind", mq_finding_name(finding->kind)),
                       MQ_TEXT("appl", context->appl), MQ_TEXT("queue", mq_finding_object(finding)),
                       MQ_NUMBER("count", finding->count), MQ_NUMBER("frame", finding->frame),
                       MQ_TEXT("filter", mq_finding_filter(overview->pool, finding)));
        }
    }
}

static const char *host_of(wmem_allocator_t *pool, const char *client)
{
    const char *port = client ? strrchr(client, ':') : NULL;

    return port ? wmem_strndup(pool, client, (size_t)(port - client)) : client;
}

static void write_clients(mq_overview_t *overview)
{
    mq_table_t table = mq_table_new(overview->pool);
    const mq_tally_t *row;

    for (uint32_t number = 1; number < mq_sessions.count; number++) {
        const mq_session_t *session = mq_session(number);
        const mq_context_t *context = mq_context(session->context);

        mq_tally(&table,
                 MQ_NAMES(host_of(overview->pool, context->client), context->appl, context->user,
                          context->channel, session->link->product,
                          session->link->is_tls ? "" : NULL),
                 session)
            ->counts[session->ending]++;
    }
    overview->start_section(overview, "clients", "Clients");
    for (unsigned i = 0; (row = mq_row_of(&table, i)) != NULL; i++) {
        const int64_t *ends = row->counts;
        const char *product = row->names[4];

        MQ_ADD_ROW(
            overview, MQ_TEXT("address", row->names[0]), MQ_TEXT("appl", row->names[1]),
            MQ_TEXT("user", row->names[2]), MQ_TEXT("channel", row->names[3]),
            MQ_TEXT("product", product),
            MQ_TEXT("version", product ? mq_product_version(overview->pool, product) : NULL),
            MQ_BOOLEAN("tls", row->names[5] != NULL),
            MQ_NUMBER("connections", ends[MQ_STILL_OPEN] + ends[MQ_DISCONNECTED] + ends[MQ_BROKEN] +
                                         ends[MQ_REFUSED] + ends[MQ_END_UNSEEN]),
            MQ_NUMBER("disconnected", ends[MQ_DISCONNECTED]), MQ_NUMBER("broken", ends[MQ_BROKEN]),
            MQ_NUMBER("refused", ends[MQ_REFUSED]), MQ_NUMBER("open", ends[MQ_STILL_OPEN]),
            MQ_NUMBER("unknown", ends[MQ_END_UNSEEN]));
    }
}

static int fate_of(const mq_call_t *call)
{
    if (mq_was_refused(call)) {
        return REFUSED;
    }
    if (mq_was_backed_out(call)) {
        return BACKED_OUT;
    }
    return mq_is_put(call) ? PUT : call->mqi == MQ_MQI_MQGET && !mq_is_browse(call) ? GOT : SEEN;
}

static void count_message(mq_table_t *table, const char *queue, const mq_sighting_t *seen)
{
    mq_tally_t *row = mq_tally(table, MQ_NAMES(queue), seen);
    const mq_sighting_t *before = mq_sighting(seen->previous);
    int fate = fate_of(mq_call(seen->call));

    row->counts[fate]++;
    row->counts[BYTES] += fate == REFUSED ? 0 : seen->length;
    for (int hops = 0; fate == GOT && before->flow == seen->flow && hops < MQ_MOST_HOPS; hops++) {
        if (mq_is_put(mq_call(before->call))) {
            mq_add_duration(table, row, (int64_t)(mq_time_of(seen) - mq_time_of(before)));
            return;
        }
        before = mq_sighting(before->previous);
    }
}

static void write_queues(mq_overview_t *overview)
{
    mq_table_t table = mq_table_new(overview->pool);
    mq_tally_t *row;

    for (uint32_t number = 1; number < mq_sightings.count; number++) {
        const mq_sighting_t *seen = mq_sighting(number);
        const mq_context_t *context = mq_context_of_message(mq_call(seen->call));

        if (context->destinations == NULL) {
            count_message(&table, mq_object_of(context), seen);
            continue;
        }
        for (const char **queue = mq_objects_of(overview->pool, context); *queue; queue++) {
            count_message(&table, *queue, seen);
        }
    }
    overview->start_section(overview, "queues", "Queues");
    for (unsigned i = 0; (row = mq_row_of(&table, i)) != NULL; i++) {
        MQ_ADD_ROW(overview, MQ_TEXT("queue", row->names[0]), MQ_NUMBER("put", row->counts[PUT]),
                   MQ_NUMBER("got", row->counts[GOT]), MQ_NUMBER("refused", row->counts[REFUSED]),
                   MQ_NUMBER("backed_out", row->counts[BACKED_OUT]),
                   MQ_NUMBER("seen", row->counts[SEEN]), MQ_NUMBER("bytes", row->counts[BYTES]),
                   MQ_SECONDS("median_wait", mq_percentile(row, MEDIAN)),
                   MQ_SECONDS("worst_wait", mq_percentile(row, ALL)));
    }
}

static void write_calls(mq_overview_t *overview)
{
    mq_table_t table = mq_table_new(overview->pool);
    mq_tally_t *row;

    for (uint32_t number = 1; number < mq_calls.count; number++) {
        const mq_call_t *call = mq_call(number);

        /* A negotiation that was accepted has left a record which nothing completes. */
        if (call->mqi != MQ_MQI_NONE && call->context != MQ_NONE) {
            row = mq_tally(&table,
                           MQ_NAMES(mq_mqi_name(call->mqi), call->wait_interval ? "" : NULL), call);
            row->counts[0]++;
            row->counts[1] += mq_is_failure(call->outcome);
            mq_add_duration(&table, row,
                            mq_is_timed(call) ? (int64_t)(call->reply_time - call->time) : -1);
        }
    }
    overview->start_section(overview, "calls", "Calls");
    for (unsigned i = 0; (row = mq_row_of(&table, i)) != NULL; i++) {
        MQ_ADD_ROW(overview, MQ_TEXT("mqi", row->names[0]),
                   MQ_BOOLEAN("waiting", row->names[1] != NULL), MQ_NUMBER("count", row->counts[0]),
                   MQ_NUMBER("failed", row->counts[1]),
                   MQ_SECONDS("median", mq_percentile(row, MEDIAN)),
                   MQ_SECONDS("p99", mq_percentile(row, NEARLY_ALL)),
                   MQ_SECONDS("worst", mq_percentile(row, ALL)));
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
static bool counts_again(wmem_map_t *counted, const mq_incident_t *incident)
{
    const mq_call_t *call = mq_call(incident->call);
    uint32_t previous = mq_sighting(call->sighting)->previous;

    if (!mq_took_effect(mq_sighting(call->sighting))) {
        return false;
    }
    wmem_map_insert(counted, GUINT_TO_POINTER(call->sighting), NULL);
    return call->mqi != MQ_MQI_MQGET || !wmem_map_contains(counted, GUINT_TO_POINTER(previous));
}

static mq_table_t tally_incidents(wmem_allocator_t *pool, mq_incident_kind_t kind)
{
    mq_table_t table = mq_table_new(pool);
    wmem_map_t *counted = wmem_map_new(pool, g_direct_hash, g_direct_equal);

    for (uint32_t number = 1; number < mq_incidents.count; number++) {
        const mq_incident_t *incident = mq_incident(number);
        bool names_caller = kind == MQ_FAILURE || kind == MQ_FAULT;
        bool is_message = kind == MQ_DEAD_LETTER || kind == MQ_BRIDGE_ERROR;

        if (incident->kind == kind && (!is_message || counts_again(counted, incident))) {
            const char *name = name_of(incident);

            mq_tally(
                &table,
                MQ_NAMES(name ? name : wmem_strdup_printf(pool, "%d", incident->outcome.code),
                         kind == MQ_UNREAD ? NULL : incident->queue,
                         names_caller ? incident->appl : NULL,
                         names_caller ? incident->channel : NULL,
                         kind == MQ_FAILURE ? mq_mqi_name(mq_call(incident->call)->mqi) : NULL),
                incident)
                ->counts[0]++;
        }
    }
    return table;
}

static void write_incidents(mq_overview_t *overview, mq_incident_kind_t kind, const char *key,
                            const char *title)
{
    mq_table_t table = tally_incidents(overview->pool, kind);
    const mq_tally_t *row;

    overview->start_section(overview, key, title);
    for (unsigned i = 0; (row = mq_row_of(&table, i)) != NULL; i++) {
        const mq_incident_t *first = row->first;

#define HOW_OFTEN                                                                                  \
    MQ_NUMBER("count", row->counts[0]), MQ_NUMBER("frame", first->frame),                          \
        MQ_SECONDS("first", first->time),                                                          \
        MQ_SECONDS("last", ((const mq_incident_t *)row->last)->time)
#define WHY MQ_TEXT("reason_name", row->names[0]), MQ_NUMBER("reason", first->outcome.code)
        if (kind == MQ_UNREAD) {
            MQ_ADD_ROW(overview, MQ_TEXT("cause", row->names[0]), HOW_OFTEN);
        } else if (kind == MQ_BRIDGE_ERROR) {
            MQ_ADD_ROW(overview, MQ_TEXT("error", row->names[0]), MQ_TEXT("queue", row->names[1]),
                       HOW_OFTEN);
        } else if (kind == MQ_DEAD_LETTER) {
            MQ_ADD_ROW(overview, WHY, MQ_TEXT("destination", row->names[1]), HOW_OFTEN);
        } else {
            MQ_ADD_ROW(overview, WHY, MQ_TEXT("mqi", row->names[4]),
                       MQ_TEXT("queue", row->names[1]), MQ_TEXT("appl", row->names[2]),
                       MQ_TEXT("channel", row->names[3]), HOW_OFTEN);
        }
    }
}

void mq_write_overview(mq_overview_t *overview)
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
    wmem_destroy_allocator(overview->pool);
}
