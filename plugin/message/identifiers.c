/* Takes generated identifiers apart. Applications may put any bytes in these fields, so what does
 * not fit is left alone.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "message/identifiers.h"

#include <string.h>

#include "capture/clock.h"
#include "common/identify.h"
#include "common/offsets.h"
#include "tree/item.h"

#define QMGR_PREFIX_SIZE 12
#define TOKEN_SIZE 32
#define CLOCK_BITS_BELOW_MICROSECONDS 12
#define MICROSECONDS_PER_SECOND 1000000
#define SECONDS_FROM_1900_TO_1970 INT64_C(2208988800)
#define SID_HEAD_SIZE 2

bool mq_is_no_id(const uint8_t *id)
{
    static const uint8_t none[MQ_ID_SIZE];

    return memcmp(id, none, sizeof none) == 0;
}

static void add_store_clock(mq_span_t unique, uint64_t clock)
{
    int64_t microseconds = (int64_t)(clock >> CLOCK_BITS_BELOW_MICROSECONDS);
    nstime_t time = mq_time_from(microseconds, MICROSECONDS_PER_SECOND);

    time.secs -= SECONDS_FROM_1900_TO_1970;
    mq_add_time(unique, MQMSGID_Clock, time);
}

void mq_explain_message_id(mq_span_t id)
{
    mq_bytes_t bytes = mq_bytes(id);

    if (bytes.length < MQ_ID_SIZE) {
        return;
    }
    bool zos = mq_spelling(bytes.data, "CSQ ", MQ_STRUCID_SIZE) == MQ_SPELLED_EBCDIC;

    if (!zos && mq_spelling(bytes.data, "AMQ ", MQ_STRUCID_SIZE) != MQ_SPELLED_ASCII) {
        return;
    }
    id.form = mq_form_in_family(id.form, zos);
    mq_take(&id, MQ_STRUCID_SIZE);
    mq_span_t qmgr = mq_take(&id, QMGR_PREFIX_SIZE);
    uint64_t unique = tvb_get_ntoh64(id.source->tvb, id.offset);

    mq_add_string(qmgr, MQMSGID_QMgr, mq_span_text(qmgr).text);
    mq_add_number(id, MQMSGID_Unique, (int64_t)unique);
    if (zos) {
        add_store_clock(id, unique);
    }
}

/* The token leaves out the SID's authority, which for accounts is 5. */
static const char *windows_sid(mq_span_t sid)
{
    wmem_strbuf_t *text = wmem_strbuf_new(sid.pdu->pool, "");

    sid.form.little_endian = true;
    wmem_strbuf_append_printf(text, "S-%u-5", mq_bytes(sid).data[0]);
    for (int offset = SID_HEAD_SIZE; offset + MQ_WORD <= mq_left(sid); offset += MQ_WORD) {
        wmem_strbuf_append_printf(text, "-%u", (uint32_t)mq_word(sid, offset));
    }
    return wmem_strbuf_finalize(text);
}

void mq_explain_accounting_token(mq_span_t token)
{
    mq_bytes_t bytes = mq_bytes(token);

    if (bytes.length < TOKEN_SIZE || bytes.data[0] == 0 || bytes.data[0] > TOKEN_SIZE - 2) {
        return;
    }
    mq_span_t information = mq_slice(token, 1, bytes.data[0]);
    uint8_t type = bytes.data[TOKEN_SIZE - 1];

    information.form = mq_form_in_family(token.form, false);
    mq_add_number(mq_first(token, 1), MQACCOUNTING_Length, bytes.data[0]);
    mq_add(information, MQACCOUNTING_Information);
    if (type == MQACTT_UNIX_NUMERIC_ID) {
        mq_add_string(information, MQACCOUNTING_Uid, mq_span_text(information).text);
    } else if (type == MQACTT_NT_SECURITY_ID) {
        mq_add_string(information, MQACCOUNTING_Sid, windows_sid(information));
    }
    mq_add_number(mq_from(token, TOKEN_SIZE - 1), MQACCOUNTING_Type, type);
}

const char *mq_product_version(wmem_allocator_t *pool, const char *product)
{
    const char *digits = product + MIN(strlen(product), strlen("MQJM"));

    if (strspn(digits, "0123456789") != strlen("09040500")) {
        return NULL;
    }
    unsigned all = (unsigned)g_ascii_strtoull(digits, NULL, 10);

    return wmem_strdup_printf(pool, "%u.%u.%u.%u", all / 1000000, all / 10000 % 100,
                              all / 100 % 100, all % 100);
}

bool mq_is_generated_id(const uint8_t *id)
{
    static const char starts[][MQ_WORD + 1] = {"AMQ ", "\xC3\xE2\xD8\x40", "\xC1\xD4\xD8\x40",
                                               "CSQ "};

    for (size_t i = 0; i < G_N_ELEMENTS(starts); i++) {
        if (memcmp(id, starts[i], MQ_WORD) == 0) {
            return true;
        }
    }
    return false;
}
