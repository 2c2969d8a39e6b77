/* Blocks are known by their eye-catchers, and in a trace by the label before them. An MQMD and the
 * buffer after it are one message.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "trace.h"

#include "common/code_page.h"

#include <string.h>

void trace_thread_init(trace_thread_t *thread, job_t *job)
{
    *thread = (trace_thread_t){.job = job};
    message_init(&thread->message);
}

static void apply_stated_length(trace_thread_t *thread)
{
    message_t *message = &thread->message;
    mq_identity_t md;

    if (thread->has_length && mq_identify_as(message->md, message->md_length, MQMD, &md)) {
        int64_t length = mq_load_int32(thread->length, md.little_endian);

        message->missing = (int32_t)MAX(length - message->data->len, 0);
    }
}

/* The MQMD of a get's entry, or of a put's exit, comes with no data and is no message. */
static void finish_message(trace_thread_t *thread)
{
    apply_stated_length(thread);
    thread->message.started &= thread->has_data || !thread->in_call;
    memcpy(thread->message.queue, thread->queue, sizeof thread->queue);
    job_finish_message(thread->job, &thread->message);
    thread->has_data = thread->has_length = false;
}

void trace_thread_end(trace_thread_t *thread)
{
    finish_message(thread);
    message_free(&thread->message);
}

static label_t label_of(const char *word)
{
    static const char *const labels[] = {
        [LABEL_BUFFER] = "Buffer:",
        [LABEL_BUFFER_LENGTH] = "Bufferlength:",
        [LABEL_DATA_LENGTH] = "Datalength:",
    };

    for (label_t label = LABEL_BUFFER; label < LABEL_OTHER; label++) {
        if (g_ascii_strcasecmp(word, labels[label]) == 0) {
            return label;
        }
    }
    return LABEL_OTHER;
}

void trace_text(trace_thread_t *thread, const char *line)
{
    const char *blank = strrchr(line, ' ');
    const char *last_word = blank ? blank + 1 : line;

    if (strstr(line, "MQ") && (strcmp(last_word, ">>") == 0 || strcmp(last_word, "<<") == 0)) {
        finish_message(thread);
        thread->in_call = true;
        thread->in_put = strstr(line, "MQPUT") != NULL;
        thread->queue[0] = '\0';
    }
    thread->label = g_str_has_suffix(line, ":") ? label_of(last_word) : LABEL_NONE;
}

static bool is(const message_t *block, mq_field_t structure, mq_identity_t *identity)
{
    return mq_identify_as(block->data->data, block->data->len, structure, identity);
}

static void read_object(trace_thread_t *thread, const message_t *block, bool ebcdic)
{
    mq_place_t name = mq_place(MQOD_ObjectName);

    if (thread->has_data) {
        finish_message(thread);
    }
    if (block->data->len >= (guint)name.offset + name.size) {
        char *latin1 = g_memdup2(block->data->data + name.offset, name.size);

        if (ebcdic) {
            mq_to_latin1(MQ_CCSID_EBCDIC, (uint8_t *)latin1, name.size);
        }
        char *text = g_convert(latin1, name.size, "UTF-8", "ISO-8859-1", NULL, NULL, NULL);

        g_free(latin1);
        g_strlcpy(thread->queue, text ? g_strchomp(text) : "", sizeof thread->queue);
        g_free(text);
    }
}

static void take_over(trace_thread_t *thread, const message_t *block)
{
    message_start(&thread->message, block->line);
    message_append(&thread->message, block->data->data, block->data->len);
    thread->message.bad |= block->bad;
    thread->message.is_lossy |= block->is_lossy;
    thread->message.missing = block->missing ? block->missing : thread->message.missing;
    thread->message.too_long |= block->too_long;
}

static void read_descriptor(trace_thread_t *thread, const message_t *block)
{
    message_t *message = &thread->message;

    finish_message(thread);
    take_over(thread, block);
    if (!message_split_descriptor(message) && !message->bad) {
        job_error(thread->job, block->line, "the dump ends inside its MQMD, after %u bytes",
                  block->data->len);
        message->bad = true;
    }
    thread->has_data = message->data->len > 0;
    message->missing = thread->has_data ? 0 : MAY_BE_CUT;
}

/* A trace keeps only so many bytes of each buffer. */
static void read_data(trace_thread_t *thread, const message_t *block, bool is_traced)
{
    mq_identity_t identity;

    if (thread->has_data || mq_identify_block(block->data->data, block->data->len, &identity)) {
        finish_message(thread);
    }
    take_over(thread, block);
    thread->has_data = true;
    thread->message.missing = is_traced ? MAY_BE_CUT : block->missing;
}

void trace_block(trace_thread_t *thread, message_t *block)
{
    label_t label = thread->label;
    bool awaits_data = thread->message.started && !thread->has_data;
    mq_identity_t identity;

    thread->label = LABEL_NONE;
    if (label == LABEL_DATA_LENGTH || label == LABEL_BUFFER_LENGTH) {
        if (block->data->len == MQ_WORD && (label == LABEL_DATA_LENGTH || thread->in_put)) {
            memcpy(thread->length, block->data->data, MQ_WORD);
            thread->has_length = true;
        }
    } else if (label != LABEL_BUFFER && is(block, MQMD, &identity)) {
        read_descriptor(thread, block);
    } else if (label != LABEL_BUFFER && is(block, MQOD, &identity)) {
        read_object(thread, block, identity.ebcdic);
    } else if (label == LABEL_BUFFER || starts_known_data(block->data->data, block->data->len)) {
        read_data(thread, block, label == LABEL_BUFFER);
    } else if (!thread->in_call && !is(block, MQPMO, &identity) && !is(block, MQGMO, &identity) &&
               (thread->job->format || (awaits_data && label == LABEL_NONE))) {
        read_data(thread, block, false);
    }
}
