/* Calls to dissectors that are not ours. Whatever they throw costs only their own subtree.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_HANDOFF_H
#define MQ_HANDOFF_H

#include "message/message.h"
#include "preferences.h"

void mq_register_handoff(module_t *module);

/* Returns how many bytes it took. */
int mq_call_foreign(dissector_handle_t handle, mq_span_t data);

/* Whether the preference table or the heuristic list has any entry. */
bool mq_has_takers(mq_capture_t *capture);

/* Offers a body to the preference table, then to the heuristic list. */
bool mq_offer_body(const mq_message_t *message, mq_span_t body);

/* The span itself if it holds that text byte for byte, or else the text as a span. */
mq_span_t mq_as_utf8(mq_span_t span, const mq_decoded_t *text);

#endif
