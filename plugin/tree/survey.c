/* Collects the uses of bytes.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "tree/survey.h"

#include "internals.h"

bool mq_takes_surveys;

void mq_start_survey(mq_pdu_t *pdu)
{
    static epan_dissect_t *lender;

    pdu->survey = wmem_new0(pdu->pool, mq_survey_t);
    pdu->survey->uses = wmem_array_new(pdu->pool, sizeof(mq_use_t));
    pdu->top = mq_borrow_tree(&lender);
    pdu->visible = true;
}

void mq_add_use(mq_use_t use)
{
    if (mq_captured(use.span) > 0) {
        wmem_array_append_one(use.span.pdu->survey->uses, use);
    }
}
