/* The Reason of an event's MQCFH says what happened, and its parameters to what and by whom.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "message/pcf/events.h"

#include "message/pcf/changes.h"
#include "message/pcf/pcf_fields.h"
#include "message/pcf/pcf_labels.h"

typedef struct {
    wmem_allocator_t *pool;
    wmem_strbuf_t *text;
    mq_pcf_list_t parameters;
} wording_t;

static void say(const wording_t *wording, const char *prefix, const char *words)
{
    if (words) {
        wmem_strbuf_append(wording->text, wmem_strbuf_get_len(wording->text) ? prefix : "");
        wmem_strbuf_append(wording->text, words);
    }
}

/* "queue depth high" for MQRC_Q_DEPTH_HIGH. */
static const char *in_words(wmem_allocator_t *pool, const char *constant)
{
    wmem_strbuf_t *text = wmem_strbuf_new(pool, "");

    for (char **word = wmem_strsplit(pool, constant, "_", 0) + 1; *word; word++) {
        wmem_strbuf_append(text, wmem_strbuf_get_len(text) ? " " : "");
        wmem_strbuf_append(text, strcmp(*word, "Q") == 0     ? "queue"
                                 : strcmp(*word, "MGR") == 0 ? "manager"
                                 : strcmp(*word, "SSL") == 0 ? "TLS"
                                                             : ascii_strdown_inplace(*word));
    }
    return wmem_strbuf_finalize(text);
}

static const char *user_of(mq_pcf_list_t parameters)
{
    return MQ_PCF_TEXT(parameters, MQCACF_USER_IDENTIFIER, MQCACF_EVENT_USER_ID,
                       MQCACF_CSP_USER_IDENTIFIER, MQCACH_CLIENT_USER_ID);
}

static void say_refusal(const wording_t *wording)
{
    mq_pcf_list_t parameters = wording->parameters;
    const char *object = mq_pcf_object(parameters);
    const char *qmgr = MQ_PCF_TEXT(parameters, MQCA_Q_MGR_NAME);

    say(wording, "", "not authorized:");
    say(wording, " ", user_of(parameters) ? user_of(parameters) : "an unnamed user");
    switch (mq_pcf_number(parameters, MQIACF_REASON_QUALIFIER, 0)) {
    case MQRQ_CONN_NOT_AUTHORIZED:
    case MQRQ_SYS_CONN_NOT_AUTHORIZED:
    case MQRQ_CSP_NOT_AUTHORIZED:
        say(wording, " ", "connected");
        say(wording, " to ", qmgr);
        say(wording, " through ", MQ_PCF_TEXT(parameters, MQCACH_CHANNEL_NAME));
        return;
    case MQRQ_OPEN_NOT_AUTHORIZED:
        say(wording, " opened ", object ? object : qmgr);
        return;
    case MQRQ_CLOSE_NOT_AUTHORIZED:
        say(wording, " closed ", object);
        return;
    case MQRQ_SUB_NOT_AUTHORIZED:
    case MQRQ_SUB_DEST_NOT_AUTHORIZED:
        say(wording, " subscribed to ",
            MQ_PCF_TEXT(parameters, MQCA_TOPIC_STRING, MQCA_TOPIC_NAME));
        return;
    default:
        say(wording, " issued ",
            mq_parameter_value_name(MQIACF_COMMAND, mq_pcf_number(parameters, MQIACF_COMMAND, -1)));
        say(wording, " on ", object);
    }
}

static void say_channel(const wording_t *wording, const char *what)
{
    mq_pcf_list_t parameters = wording->parameters;
    const char *error =
        mq_error_message_id(wording->pool, mq_pcf_number(parameters, MQIACF_ERROR_ID, 0));
    const char *why = mq_parameter_value_name(
        MQIACF_REASON_QUALIFIER, mq_pcf_number(parameters, MQIACF_REASON_QUALIFIER, 0));

    say(wording, "", "channel");
    say(wording, " ", MQ_PCF_TEXT(parameters, MQCACH_CHANNEL_NAME));
    say(wording, " ", what);
    say(wording, ": ", error ? error : why ? in_words(wording->pool, why) : NULL);
    say(wording, ", partner ", MQ_PCF_TEXT(parameters, MQCACH_CONNECTION_NAME));
    say(wording, ", user ", user_of(parameters));
}

/* Its parameters are in two groups: who gave the command, and the command. */
static void say_command(const wording_t *wording)
{
    const mq_parameter_t *context = mq_find_parameter(wording->parameters, MQGACF_COMMAND_CONTEXT);
    const mq_parameter_t *data = mq_find_parameter(wording->parameters, MQGACF_COMMAND_DATA);
    mq_pcf_list_t who = context ? mq_members_of(context, wording->parameters) : wording->parameters;
    mq_pcf_list_t what = data ? mq_members_of(data, wording->parameters) : wording->parameters;
    const char *command = MQ_PCF_TEXT(what, MQCACF_COMMAND_MQSC);

    command = command
                  ? command
                  : mq_parameter_value_name(MQIACF_COMMAND, mq_pcf_number(who, MQIACF_COMMAND, -1));
    say(wording, "", user_of(who) ? user_of(who) : "an unnamed user");
    say(wording, " issued ", command ? command : "a command");
    say(wording, " on ", mq_pcf_object(what));
}

static void say_other(const wording_t *wording, const char *what)
{
    mq_pcf_list_t parameters = wording->parameters;
    const char *object = mq_pcf_object(parameters);

    say(wording, "", what);
    say(wording, ": ", object ? object : MQ_PCF_TEXT(parameters, MQCA_Q_MGR_NAME));
    say(wording, ", by ",
        user_of(parameters) ? user_of(parameters) : MQ_PCF_TEXT(parameters, MQCACF_APPL_NAME));
}

static void say_configuration(const wording_t *wording, const char *what)
{
    say(wording, "", mq_pcf_object(wording->parameters));
    say(wording, ": ", what);
    say(wording, ", by ", user_of(wording->parameters));
}

void mq_describe_event(mq_message_t *message, bool lacks_parameters)
{
    const mq_struct_t *cfh = message->pcf;
    wmem_allocator_t *pool = cfh->span.pdu->pool;
    wording_t wording = {pool, wmem_strbuf_new(pool, ""), mq_parameters_of(message, 0)};
    int32_t reason = mq_int(cfh, MQCFH_Reason);
    const char *name = reason == MQRC_NONE ? NULL : mq_name_of(MQCFH_Reason, reason);

    if (name == NULL) {
        return;
    }
    const char *what = in_words(pool, name);

    if (reason == MQRC_NOT_AUTHORIZED) {
        say_refusal(&wording);
    } else if (reason == MQRC_CONFIG_CHANGE_OBJECT) {
        say_configuration(&wording, mq_describe_change(message, lacks_parameters));
    } else if (reason == MQRC_CONFIG_CREATE_OBJECT || reason == MQRC_CONFIG_DELETE_OBJECT) {
        say_configuration(&wording, reason == MQRC_CONFIG_CREATE_OBJECT ? "created" : "deleted");
    } else if (reason == MQRC_COMMAND_MQSC || reason == MQRC_COMMAND_PCF) {
        say_command(&wording);
    } else if (g_str_has_prefix(what, "channel ")) {
        say_channel(&wording, what + strlen("channel "));
    } else {
        say_other(&wording, what);
    }
    message->event = wmem_strbuf_finalize(wording.text);
    mq_add_string(mq_nowhere(cfh->span), MQEVENT, message->event);
}
