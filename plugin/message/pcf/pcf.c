/* The MQCFH, in a message of its own or inside an MQEPH.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "message/pcf/pcf.h"

#include "common/identify.h"
#include "message/chain.h"
#include "message/pcf/events.h"
#include "message/pcf/pcf_parameters.h"
#include "message/pcf/pcf_values.h"
#include "tree/expert.h"
#include "tree/label.h"
#include "tree/reader.h"
#include "tree/secret.h"
#include "tree/show.h"

/* Whether the span starts with an MQCFH in either byte order, which it then takes on. */
static bool adopt_byte_order(mq_span_t *span)
{
    mq_bytes_t bytes = mq_bytes(*span);
    mq_identity_t identity;
    bool found = mq_identify_as(bytes.data, (size_t)bytes.length, MQCFH, &identity);

    span->form.little_endian = found ? identity.little_endian : span->form.little_endian;
    return found;
}

/* A queue manager refuses the put with MQRC_CFH_ERROR; a command server has a code per field. */
static void require(mq_struct_t *cfh, mq_field_t field, bool valid, const char *expected,
                    int32_t command_reason)
{
    if (!valid) {
        mq_fault(cfh, field, MQ_EXPERT_value, MQRC_CFH_ERROR,
                 "%s is %d, not %s (a command server answers %s)", mq_rows[field].name,
                 mq_int(cfh, field), expected,
                 mq_named(cfh->span.pdu->pool, MQCFH_Reason, command_reason));
    }
}

static void check_values(mq_struct_t *cfh)
{
    int32_t type = mq_int(cfh, MQCFH_Type);
    int32_t version = mq_int(cfh, MQCFH_Version);
    int32_t control = mq_int(cfh, MQCFH_Control);

    require(cfh, MQCFH_Type,
            type == MQCFT_NONE || (mq_name_of(MQCFH_Type, type) && !mq_is_parameter_type(type)),
            "a type of message", MQRCCF_CFH_TYPE_ERROR);
    require(cfh, MQCFH_StrucLength, mq_int(cfh, MQCFH_StrucLength) == cfh->length, "36",
            MQRCCF_CFH_LENGTH_ERROR);
    require(cfh, MQCFH_Version, version >= 1 && version <= MQ_NEWEST_CFH, "1 to 3",
            MQRCCF_CFH_VERSION_ERROR);
    require(cfh, MQCFH_MsgSeqNumber, mq_int(cfh, MQCFH_MsgSeqNumber) >= 1, "1 or more",
            MQRCCF_CFH_MSG_SEQ_NUMBER_ERR);
    require(cfh, MQCFH_Control, control == MQCFC_LAST || control == MQCFC_NOT_LAST, "0 or 1",
            MQRCCF_CFH_CONTROL_ERROR);
    require(cfh, MQCFH_ParameterCount, mq_int(cfh, MQCFH_ParameterCount) >= 0, "0 or more",
            MQRCCF_CFH_PARM_COUNT_ERROR);
    require(cfh, MQCFH_Command,
            mq_int(cfh, MQCFH_Command) > 0 || (type != MQCFT_COMMAND && type != MQCFT_COMMAND_XR),
            "a command", MQRCCF_CFH_COMMAND_ERROR);
}

bool mq_is_failed_command(const mq_struct_t *cfh)
{
    int32_t type = mq_int(cfh, MQCFH_Type);
    bool is_response = type == MQCFT_RESPONSE || (type >= MQCFT_XR_MSG && type <= MQCFT_XR_SUMMARY);

    return is_response && mq_int(cfh, MQCFH_CompCode) == MQCC_FAILED;
}

static void report_outcome(const mq_struct_t *cfh)
{
    if (mq_is_failed_command(cfh)) {
        wmem_allocator_t *pool = cfh->span.pdu->pool;

        mq_remark(cfh, MQCFH_Reason, MQ_EXPERT_pcf_failed, "%s failed: %s",
                  mq_named(pool, MQCFH_Command, mq_int(cfh, MQCFH_Command)),
                  mq_named(pool, MQCFH_Reason, mq_int(cfh, MQCFH_Reason)));
    }
}

static void show_header(mq_struct_t *cfh)
{
    mq_show(cfh);
    if (mq_int(cfh, MQCFH_Type) == MQCFT_USER) {
        mq_show_as_number(cfh, MQCFH_Command);
    } else if (mq_has(cfh, MQCFH_Command)) {
        mq_label(cfh->span, mq_name_of(MQCFH_Command, mq_int(cfh, MQCFH_Command)));
    }
}

/* Checks an MQCFH that has been shown, and reads its parameters. */
static void read_content(mq_pcf_t *pcf, mq_span_t *at)
{
    mq_struct_t *cfh = pcf->header;

    if (mq_check_overrun(*at, cfh->length)) {
        mq_fault(pcf->container, pcf->container->id, MQ_EXPERT_length,
                 pcf->container == cfh ? MQRC_CFH_ERROR : pcf->length_reason,
                 "The MQCFH needs %d bytes, but only %d are left", cfh->length, mq_left(*at));
    }
    if (!mq_is_whole(cfh)) {
        at->offset = at->end;
        return;
    }
    mq_take(at, cfh->length);
    pcf->message->pcf = pcf->message->pcf ? pcf->message->pcf : cfh;
    check_values(cfh);
    report_outcome(cfh);
    mq_read_parameters(pcf, at);
    if (pcf->message->pcf == cfh && mq_int(cfh, MQCFH_Type) == MQCFT_EVENT) {
        mq_describe_event(pcf->message, pcf->stopped);
    }
}

/* Text or other data under a PCF Format would be nonsense as an MQCFH. */
static bool may_be_header(mq_span_t data)
{
    return mq_plausible_version(mq_word(data, mq_place(MQCFH_Type).offset)) ||
           mq_plausible_version(mq_word(data, mq_place(MQCFH_StrucLength).offset));
}

int mq_read_pcf(mq_message_t *message, mq_span_t at)
{
    int start = at.offset;

    if (!adopt_byte_order(&at) && !may_be_header(at)) {
        mq_fault_absent(message, at, MQCFH, true, MQRC_CFH_ERROR);
        return 0;
    }
    mq_struct_t view = mq_view(at, MQCFH, mq_place(MQCFH).size);
    mq_struct_t *cfh = mq_keep(message, &view);
    mq_pcf_t pcf = {message, cfh, cfh, .length_reason = MQRC_PCF_ERROR};

    show_header(cfh);
    mq_check_byte_order(message, cfh, MQCFH_StrucLength, true, MQRC_CFH_ERROR);
    read_content(&pcf, &at);
    if (mq_left(at) > 0 && !pcf.stopped && !pcf.damaged) {
        mq_fault(cfh, MQCFH_ParameterCount, MQ_EXPERT_length, MQRC_PCF_ERROR,
                 "The %d parameters end at offset %d, but the data has %d bytes",
                 mq_int(cfh, MQCFH_ParameterCount), at.offset - start, at.end - start);
    }
    mq_note_pcf_secrets(at);
    mq_add_if_any(mq_without_secrets(at), MQ_undecoded);
    message->ended = true;
    return at.end - start;
}

void mq_eph_rest(mq_header_t *header)
{
    mq_struct_t *eph = header->fixed;
    mq_struct_t view = mq_view(header->rest, MQCFH, mq_place(MQCFH).size);
    mq_struct_t *cfh = wmem_memdup(eph->span.pdu->pool, &view, sizeof view);
    mq_pcf_t pcf = {header->message, cfh, eph, .length_reason = header->reason};
    int32_t flags = mq_int(eph, MQEPH_Flags);

    if (flags & ~MQEPH_CCSID_EMBEDDED) {
        mq_fault(eph, MQEPH_Flags, MQ_EXPERT_value, header->reason, "Flags is 0x%x, not 0 or 1",
                 flags);
    }
    if (cfh->present > 0) {
        show_header(cfh);
    }
    read_content(&pcf, &header->rest);
    if (header->end_known && !pcf.stopped) {
        mq_add_if_any(mq_take(&header->rest, mq_left(header->rest)), MQ_padding);
    }
}

void mq_read_loose_pcf(mq_span_t *at)
{
    mq_span_t span = *at;
    mq_struct_t cfh;

    if (adopt_byte_order(&span) && mq_read_all(&span, MQCFH, &cfh)) {
        mq_read_parameters(&(mq_pcf_t){NULL, &cfh, &cfh, .length_reason = MQRC_NONE}, &span);
    }
    at->offset = span.offset;
}
