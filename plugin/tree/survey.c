/* Collects the uses of bytes.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "tree/survey.h"

#include <epan/epan_dissect.h>
#include <wiretap/wtap.h>

bool mq_takes_surveys;

/* The first pass has no tree, so it borrows one in which epan builds no item. */
void mq_start_survey(mq_pdu_t *pdu)
{
    static epan_dissect_t *lender;
    static wtap_rec no_record;

    if (lender) {
        lender->pi.rec = &no_record;
        epan_dissect_reset(lender);
    } else {
        lender = epan_dissect_new(NULL, true, false);
    }
    pdu->survey = wmem_new0(pdu->pool, mq_survey_t);
    pdu->survey->uses = wmem_array_new(pdu->pool, sizeof(mq_use_t));
    pdu->top = lender->tree;
    pdu->visible = true;
}

void mq_add_use(mq_use_t use)
{
    if (mq_captured(use.span) > 0) {
        wmem_array_append_one(use.span.pdu->survey->uses, use);
    }
}
