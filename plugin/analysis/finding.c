/* Keeps findings, and puts them into words.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "analysis/finding.h"

#include "tree/expert.h"
#include "tree/label.h"
#include "tree/maps.h"

mq_store_t mq_findings = {.record_size = sizeof(mq_finding_t)};

static const struct {
    const char *name;
    mq_expert_t expert;
    const char *advice;
} kinds[] = {
#define FINDING(kind, summary, threshold, counted, advice) {#kind, MQ_EXPERT_##kind, advice},
#include "fields/findings.def"
#undef FINDING
};

/* "WHO deed COUNT things [preposition QUEUE]", and the calls that show it. */
static const struct {
    const char *deed;
    const char *things;
    const char *preposition;
    const char *filter;
} wordings[MQ_FINDING_KINDS] = {
    [MQ_FINDING_connect_per_message] = {"made", "connections for one message or exchange each",
                                        NULL, "ibmmq.mqi == \"MQCONN\""},
    [MQ_FINDING_open_per_message] = {"made", "opens for one message each", "on",
                                     "ibmmq.mqi == \"MQOPEN\""},
    [MQ_FINDING_polling] = {"made", "empty gets in a row without a wait", "on",
                            "ibmmq.reason == 2033"},
    [MQ_FINDING_poison_message] = {"got a message again after", "backouts", "from",
                                   "ibmmq.md.backoutcount > 0"},
    [MQ_FINDING_uncommitted] = {"broke its connection, and MQ backed out", "of its puts and gets",
                                NULL, "ibmmq.uow.outcome == \"backed out\" && !ibmmq.uow.ended_in"},
    [MQ_FINDING_long_uow] = {"held a unit of work for", "s", "on", "ibmmq.uow"},
    [MQ_FINDING_handle_leak] = {"held", "handles open at once", "on", "ibmmq.mqi == \"MQOPEN\""},
    [MQ_FINDING_unanswered] = {"waited", "s in vain for an answer", "on",
                               "ibmmq.expert.unanswered"},
    [MQ_FINDING_near_miss] = {"missed a waiting message in", "of its gets", "on",
                              "ibmmq.reason == 2033"},
};

static wmem_map_t *by_context[MQ_FINDING_KINDS];
static wmem_map_t *by_names;
static wmem_map_t *by_call;

void mq_reset_findings(void)
{
    mq_store_reset(&mq_findings);
    by_names = mq_new_name_map();
    by_call = mq_new_number_map();
    for (int kind = 0; kind < MQ_FINDING_KINDS; kind++) {
        by_context[kind] = mq_new_number_map();
    }
}

static const char *object_of(mq_finding_kind_t kind, const mq_context_t *context)
{
    return kind == MQ_FINDING_connect_per_message ? NULL : mq_object_of(context);
}

/* Where the capture lacks the names, only the same conversation is surely the same program. */
static uint32_t subject_by_names(mq_finding_kind_t kind, uint32_t number)
{
    const mq_context_t *context = mq_context(number);
    const char *object = object_of(kind, context);
    char *key = wmem_strdup_printf(wmem_file_scope(), "%d\n%s\n%s\n%u", kind,
                                   context->appl ? context->appl : "", object ? object : "",
                                   context->appl ? 0 : context->conversation);
    uint32_t subject = GPOINTER_TO_UINT(wmem_map_lookup(by_names, key));

    if (subject != MQ_NONE) {
        wmem_free(wmem_file_scope(), key);
        return subject;
    }
    subject = mq_store_add(&mq_findings);
    *mq_finding(subject) = (mq_finding_t){.kind = kind, .context = number};
    wmem_map_insert(by_names, key, GUINT_TO_POINTER(subject));
    return subject;
}

uint32_t mq_subject(mq_finding_kind_t kind, uint32_t context)
{
    uint32_t subject =
        GPOINTER_TO_UINT(wmem_map_lookup(by_context[kind], GUINT_TO_POINTER(context)));

    if (subject == MQ_NONE) {
        subject = subject_by_names(kind, context);
        wmem_map_insert(by_context[kind], GUINT_TO_POINTER(context), GUINT_TO_POINTER(subject));
    }
    return subject;
}

bool mq_observe(uint32_t subject, uint32_t count, uint32_t call)
{
    mq_finding_t *finding = mq_finding(subject);

    finding->count = MAX(finding->count, count);
    if (finding->frame != 0 || !mq_reaches_threshold(finding->kind, count)) {
        return false;
    }
    finding->is_on_reply = mq_call(call)->reply_frame != 0;
    finding->frame = finding->is_on_reply ? mq_call(call)->reply_frame : mq_call(call)->frame;
    finding->next_on_call = GPOINTER_TO_UINT(
        wmem_map_insert(by_call, GUINT_TO_POINTER(call), GUINT_TO_POINTER(subject)));
    mq_call(call)->has_finding = true;
    return true;
}

const char *mq_finding_name(mq_finding_kind_t kind)
{
    return kinds[kind].name;
}

const char *mq_finding_object(const mq_finding_t *finding)
{
    return object_of(finding->kind, mq_context(finding->context));
}

const char *mq_finding_text(wmem_allocator_t *pool, const mq_finding_t *finding, bool first_pass)
{
    const mq_context_t *context = mq_context(finding->context);
    const char *object = object_of(finding->kind, context);
    const char *who = context->appl ? context->appl : context->client;
    wmem_strbuf_t *text = wmem_strbuf_new(pool, who ? mq_printable(pool, who) : "A program");

    wmem_strbuf_append_printf(text, " %s %s%u %s", wordings[finding->kind].deed,
                              first_pass ? "at least " : "", finding->count,
                              wordings[finding->kind].things);
    if (object && wordings[finding->kind].preposition) {
        wmem_strbuf_append_printf(text, " %s %s", wordings[finding->kind].preposition,
                                  mq_printable(pool, object));
    }
    if (finding->detail) {
        wmem_strbuf_append_printf(text, ": %s", mq_printable(pool, finding->detail));
    }
    wmem_strbuf_append_printf(text, ". %s", kinds[finding->kind].advice);
    return wmem_strbuf_finalize(text);
}

static void require_text(wmem_strbuf_t *filter, const char *field, const char *value)
{
    wmem_strbuf_append_printf(filter, " && %s == \"", field);
    for (; *value; value++) {
        bool is_plain =
            (uint8_t)*value >= 0x80 || (g_ascii_isprint(*value) && !strchr("\"\\$", *value));

        wmem_strbuf_append_printf(filter, is_plain ? "%c" : "\\x%02x", (uint8_t)*value);
    }
    wmem_strbuf_append_c(filter, '"');
}

const char *mq_finding_filter(wmem_allocator_t *pool, const mq_finding_t *finding)
{
    const mq_context_t *context = mq_context(finding->context);
    wmem_strbuf_t *filter = wmem_strbuf_new(pool, wordings[finding->kind].filter);

    if (context->appl) {
        require_text(filter, "ibmmq.appl", context->appl);
    } else {
        wmem_strbuf_append_printf(filter, " && ibmmq.conversation == %u", context->conversation);
    }
    if (wordings[finding->kind].preposition && mq_object_of(context)) {
        require_text(filter, context->topic ? "ibmmq.topic" : "ibmmq.queue", mq_object_of(context));
    }
    return wmem_strbuf_finalize(filter);
}

void mq_add_findings(mq_span_t tree, const mq_event_t *event)
{
    uint32_t number = GPOINTER_TO_UINT(wmem_map_lookup(by_call, GUINT_TO_POINTER(event->call)));

    for (; number != MQ_NONE; number = mq_finding(number)->next_on_call) {
        const mq_finding_t *finding = mq_finding(number);

        if (finding->is_on_reply ? event->ends_call : event->starts_call) {
            mq_expert(tree, NULL, kinds[finding->kind].expert, "%s",
                      mq_finding_text(tree.pdu->pool, finding, event->pdu->first_pass));
        }
    }
}
