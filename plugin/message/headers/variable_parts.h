/* The functions that fields/formats.def names. Each reads what follows the fixed part of a header.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_VARIABLE_PARTS_H
#define MQ_VARIABLE_PARTS_H

#include "message/chain.h"

void mq_dlh_rest(mq_header_t *header);
void mq_mde_rest(mq_header_t *header);
void mq_rfh_rest(mq_header_t *header);
void mq_rfh2_rest(mq_header_t *header);
void mq_rmh_rest(mq_header_t *header);
void mq_xqh_rest(mq_header_t *header);

/* An MQDLH tells its reason even where the rest of it is missing. */
void mq_note_dead_letter(mq_message_t *message, mq_struct_t *dlh);

#endif
