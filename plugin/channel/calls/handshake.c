/* The start of a connection: negotiation, credentials and MQCONN.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "channel/calls/handshake.h"

#include <string.h>

#include "channel/calls/outcome.h"
#include "channel/calls/pairing.h"
#include "common/identify.h"
#include "message/identifiers.h"
#include "message/pcf/pcf.h"
#include "tree/secret.h"
#include "tree/show.h"

#define FAP_WITH_TOKENS 17

/* A client may leave the choice of queue manager open, with blanks or a leading asterisk. */
static const char *qmgr_name(const mq_struct_t *structure, mq_field_t field)
{
    const char *name = mq_text(structure, field);

    return *name == '*' ? NULL : name;
}

/* The last exchange holds the agreed values, each first in its list. */
static void learn_agreement(mq_connection_t *connection, const mq_struct_t *id)
{
    int32_t technique = mq_int(id, MQID_MessageCompression);

    connection->sequence_wrap = mq_int(id, MQID_SequenceWrap);
    connection->agreement = (mq_agreement_t){
        .fap_level = (uint8_t)mq_int(id, MQID_FapLevel),
        .technique = (uint8_t)(technique == MQTECH_EMPTY ? MQTECH_NONE : technique),
        .protects_passwords = mq_int(id, MQID_PasswordProtection) == MQPWP_TRIPLE_DES,
    };
}

/* A client's first proposal is the start of its MQCONN, in case the channel is refused. */
static void note_proposal(mq_segment_t *segment, const mq_struct_t *id)
{
    mq_connection_t *connection = segment->connection;

    if (connection == NULL || !(segment->flags & MQTCF_CONFIRM_REQUEST)) {
        return;
    }
    mq_learn_client(segment, segment->side);
    if (connection->link->product == NULL && *mq_text(id, MQID_Product)) {
        connection->link->product = wmem_strdup(wmem_file_scope(), mq_text(id, MQID_Product));
    }
    if (connection->negotiation == MQ_NONE && mq_int(id, MQID_Capabilities1) & MQCAP1_MQI) {
        connection->negotiation = mq_store_add(&mq_calls);
        *mq_call(connection->negotiation) = (mq_call_t){
            .time = id->span.pdu->time, .frame = id->span.pdu->number, .mqi = MQ_MQI_MQCONN};
    }
}

void mq_refuse_channel(mq_segment_t *segment)
{
    if (segment->connection && segment->connection->negotiation != MQ_NONE) {
        mq_end_call(segment, segment->connection->negotiation);
        segment->connection->negotiation = MQ_NONE;
    }
}

void mq_read_initial_data(mq_segment_t *segment)
{
    mq_struct_t id;

    if (mq_captured(segment->at) >= MQ_STRUCID_SIZE && !mq_is_next(segment->at, MQID)) {
        mq_give_up(&segment->at, "The initial data lacks its eye-catcher");
        return;
    }
    mq_read_grown(&segment->at, MQID, MQID_ChannelName, &id);
    const char *channel = mq_text(&id, MQID_ChannelName);

    mq_learn(segment, MQ_FOR_CONNECTION,
             (mq_context_t){.channel = channel, .qmgr = qmgr_name(&id, MQID_QMgrName)});
    if (segment->connection && mq_is_whole(&id)) {
        learn_agreement(segment->connection, &id);
    }
    note_proposal(segment, &id);
    if (mq_wants(id.span, MQPRODUCT_Version) && mq_has(&id, MQID_Product)) {
        const char *version = mq_product_version(id.span.pdu->pool, mq_text(&id, MQID_Product));

        if (version) {
            mq_add_string(mq_nowhere(id.span), MQPRODUCT_Version, version);
        }
    }
    bool refused = segment->flags & MQTCF_ERROR && segment->flags & MQTCF_CLOSE_CHANNEL;

    segment->detail = wmem_strdup_printf(segment->at.pdu->pool, "%s, FAP %d%s", channel,
                                         mq_int(&id, MQID_FapLevel),
                                         refused                        ? ", refused"
                                         : segment->flags & MQTCF_ERROR ? ", counter-proposal"
                                                                        : "");
    if (refused) {
        segment->event.outcome = segment->event.failure =
            (mq_outcome_t){MQSTATUS_NEGOTIATION, MQCC_FAILED, MQ_BY_STATUS, false};
        mq_refuse_channel(segment);
    }
}

static void note_credentials(const mq_segment_t *segment, int kind, bool sent)
{
    if (segment->connection && sent) {
        segment->connection->credentials |= (uint8_t)kind;
    }
}

void mq_read_user_id(mq_segment_t *segment)
{
    mq_struct_t uid;

    mq_read_grown(&segment->at, MQUID, MQUID_Password, &uid);
    const char *user = mq_text(&uid, MQUID_LongUserId);

    note_credentials(segment, MQ_PASSWORD_IN_USERID, !mq_is_blank(&uid, MQUID_Password));
    segment->detail = *user ? user : mq_text(&uid, MQUID_UserId);
    mq_learn(segment, MQ_FOR_CONNECTION, (mq_context_t){.user = segment->detail});
}

/* Without the negotiation, zeros where a user id would start give the long form away. */
static bool has_token_lengths(const mq_segment_t *segment)
{
    int level = mq_agreement(segment).fap_level;
    mq_bytes_t lengths =
        mq_bytes(mq_slice(segment->at, mq_place(MQCAUT_MaxTokenLength).offset, 2 * MQ_WORD));

    if (level > 0) {
        return level >= FAP_WITH_TOKENS;
    }
    return lengths.length == 2 * MQ_WORD && memchr(lengths.data, 0, MQ_WORD) != NULL;
}

/* Ciphertext may be longer than its length field says, and looks like no text. */
static void read_credential(mq_segment_t *segment, const mq_struct_t *caut, mq_span_t *rest,
                            bool is_token)
{
    mq_field_t length_field = is_token ? MQCAUT_TokenLength : MQCAUT_PasswordLength;
    int32_t length = mq_int(caut, length_field);
    int32_t following = is_token ? 0 : MAX(mq_int(caut, MQCAUT_TokenLength), 0);
    bool is_protected = mq_agreement(segment).protects_passwords;

    if (length == 0) {
        return;
    }
    note_credentials(segment, is_token ? MQ_MQCSP_TOKEN : MQ_MQCSP_PASSWORD, true);
    if (is_protected) {
        length = MAX(length, mq_left(*rest) - following);
    }
    mq_span_t secret = mq_take_stated(rest, caut, length_field, length);
    mq_decoded_t text = mq_span_text(secret);

    is_protected |= mq_agreement(segment).fap_level == 0 &&
                    !mq_is_ascii((const uint8_t *)text.text, text.length);
    mq_add_secret(secret,
                  is_token       ? MQCAUT_Token
                  : is_protected ? MQCAUT_ProtectedPassword
                                 : MQCAUT_Password,
                  is_protected ? MQ_SECRET_OPAQUE : MQ_SECRET_CLEAR);
}

void mq_read_authentication(mq_segment_t *segment)
{
    int length =
        has_token_lengths(segment) ? mq_place(MQCAUT).size : mq_place(MQCAUT_MaxTokenLength).offset;
    mq_struct_t caut;

    if (!mq_read(&segment->at, MQCAUT, length, &caut)) {
        return;
    }
    mq_span_t rest = mq_rest(&caut);
    int32_t user_length = mq_int(&caut, MQCAUT_UserIdLength);
    bool user_fits = user_length >= 0 && user_length <= mq_left(rest);
    mq_span_t user = mq_take_stated(&rest, &caut, MQCAUT_UserIdLength, user_length);

    if (!user_fits) {
        /* Where the user id ends is not known, so the password may be anywhere in it. */
        mq_add_secret(user, MQCAUT_Remainder, MQ_SECRET_OPAQUE);
    } else {
        mq_add_text(user, MQCAUT_UserId);
        segment->detail = mq_whole_name(user);
        mq_learn(segment, MQ_FOR_CONVERSATION, (mq_context_t){.user = segment->detail});
        read_credential(segment, &caut, &rest, false);
    }
    read_credential(segment, &caut, &rest, true);
    if (mq_left(rest) >= MQ_WORD) {
        mq_add_secret(mq_take(&rest, mq_left(rest)), MQCAUT_Remainder, MQ_SECRET_OPAQUE);
    }
    segment->at.offset = rest.offset;
    mq_end_subtree(caut.span, rest);
}

void mq_read_security_data(mq_segment_t *segment)
{
    mq_struct_t security;

    if (mq_read_all(&segment->at, MQSECURITY, &security)) {
        mq_span_t data = mq_take_stated(&segment->at, &security, MQSECURITY_Length,
                                        mq_int(&security, MQSECURITY_Length));

        data.tree = security.span.tree;
        if (mq_captured(data) > 0) {
            mq_add_secret(data, MQSECURITY_Data, MQ_SECRET_OPAQUE);
        }
        mq_end_subtree(security.span, segment->at);
    }
}

/* Newer clients write the id 52 bytes too far into the block, so all of that is looked at. */
static bool names_a_connection(const mq_struct_t *target)
{
    for (int i = 0; i < target->length; i++) {
        if (target->bytes[i] != 0 && target->bytes[i] != ' ' &&
            target->bytes[i] != mq_ebcdic(' ')) {
            return true;
        }
    }
    return false;
}

/* A reply may have an older FCNO in the room of the request's. */
static void read_connect_options(mq_segment_t *segment)
{
    mq_span_t *at = &segment->at;
    mq_struct_t options;
    mq_struct_t target;

    if (!mq_read_versioned(at, MQFCNO, &options)) {
        return;
    }
    if (segment->is_reply) {
        mq_add(mq_first(mq_field_span(&options, MQFCNO_ConnTag), MQ_ID_SIZE), MQFCNO_ConnectionId);
    }
    int spare = mq_left(*at) - mq_place(MQRECONNECT).size;

    if (at->pdu->adrift) {
        mq_regain_track(at, spare);
    } else if (spare > 0 && (options.length + spare == mq_place(MQFCNO).size ||
                             options.length + spare == mq_place(MQFCNO_BalanceApplType).offset)) {
        mq_add(mq_first(mq_rest(&options), spare), MQFCNO_Spare);
        mq_take(at, spare);
        mq_end_subtree(options.span, *at);
    }
    if (spare >= 0 && mq_read_all(at, MQRECONNECT, &target) && !segment->is_reply &&
        names_a_connection(&target)) {
        mq_add_number(mq_nowhere(target.span), MQCONN_FLAGS_Reconnecting, true);
    }
    mq_read_loose_pcf(at);
}

/* z/OS is said to fill in its reply in EBCDIC and big-endian, whatever the TSH declares. The block
 * has no eye-catcher, but the name it starts with is padded with blanks. */
static mq_form_t form_of_connect_block(mq_span_t block)
{
    mq_bytes_t last = mq_bytes(mq_slice(block, mq_place(MQCONN_ApplName).offset - 1, 1));

    if (last.length == 1 && last.data[0] == mq_ebcdic(' ') && !mq_is_ebcdic(block.form)) {
        return mq_form(MQ_CCSID_EBCDIC, false);
    }
    return block.form;
}

static void start_conversation(const mq_segment_t *segment)
{
    mq_conversation_t *conversation = segment->conversation;

    if (conversation && !segment->is_reply) {
        segment->connection->negotiation = MQ_NONE;
        mq_call_to_fill(segment)->credentials =
            segment->connection->credentials |
            (mq_agreement(segment).fap_level > 0 && !mq_has_lost(segment->losses)
                 ? MQ_CREDENTIALS_KNOWN
                 : 0);
        segment->connection->credentials &= MQ_PASSWORD_IN_USERID;
        conversation->seen_from_start = true;
        conversation->losses_at_start = segment->connection->losses;
    }
}

void mq_read_connect(mq_segment_t *segment)
{
    mq_span_t *at = &segment->at;
    mq_struct_t block;

    start_conversation(segment);
    at->form = form_of_connect_block(*at);
    mq_read_grown(at, MQCONN, MQCONN_AccountingToken, &block);
    if (mq_has(&block, MQCONN_Options)) {
        mq_set_options(segment, mq_int(&block, MQCONN_Options));
    }
    if (!mq_has_failed(segment)) {
        mq_learn(segment, MQ_FOR_CONVERSATION,
                 (mq_context_t){.qmgr = qmgr_name(&block, MQCONN_QMgrName),
                                .appl = mq_text(&block, MQCONN_ApplName)});
    }
    segment->detail = mq_context_of(segment)->qmgr;
    if (mq_is_next(*at, MQFCNO)) {
        read_connect_options(segment);
    }
}
