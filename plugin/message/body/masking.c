/* Looks for secrets in headers and PCF that no Format announces, and in MQSC text.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "message/body/masking.h"

#include "common/identify.h"
#include "message/mqsc.h"
#include "message/pcf/pcf_values.h"
#include "tree/secret.h"

#define SEARCHED_FOR_HEADERS 65536

/* Headers that no Format announces are shown as data, but their passwords are still secret. */
static void note_secrets_of_headers(mq_span_t data)
{
    static const mq_field_t secrets[] = {MQCIH_Authenticator, MQIIH_Authenticator, MQSAPH_Password};
    mq_identity_t found;

    for (data = mq_first(data, SEARCHED_FOR_HEADERS); mq_captured(data) > 0;
         mq_take(&data, MQ_WORD)) {
        for (size_t i = 0; i < G_N_ELEMENTS(secrets); i++) {
            mq_bytes_t bytes = mq_bytes(data);
            mq_place_t place = mq_place(secrets[i]);

            if (mq_identify_as(bytes.data, (size_t)bytes.length, mq_rows[secrets[i]].structure,
                               &found)) {
                mq_span_t secret = mq_slice(data, place.offset, place.size);

                secret.form = mq_form_in_family(secret.form, found.ebcdic);
                mq_note_secret(secret, NULL, mq_info(secrets[i])->name, MQ_SECRET_CLEAR);
            }
        }
    }
}

mq_span_t mq_masked_body(mq_span_t data)
{
    mq_bytes_t bytes = mq_bytes(data);
    mq_identity_t found;

    if (mq_identify_header(bytes.data, (size_t)bytes.length, &found)) {
        mq_span_t hidden = data;

        hidden.form.little_endian = found.little_endian;
        (found.structure == MQCFH ? mq_note_pcf_secrets : note_secrets_of_headers)(hidden);
    } else if (mq_may_be_mqsc(data)) {
        mq_note_mqsc_secrets(data);
    }
    return mq_without_secrets(data);
}
