/* A pseudonym is as long as its name, so that no length changes. It tells only in which order the
 * names came.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_PSEUDONYMS_H
#define MQ_PSEUDONYMS_H

#include "common/pseudonym_map.h"
#include "redaction/filler.h"

mq_pseudonym_map_t *mq_pseudonyms(void);

/* For a name without its padding. The levels of a topic each get their own. */
void mq_write_pseudonym(const mq_copy_t *copy, mq_span_t name, const char *kind);

/* The same for bytes of any kind. */
void mq_write_opaque_pseudonym(const mq_copy_t *copy, mq_span_t bytes);

/* Whether a program chose the id, which is not empty. */
bool mq_is_own_id(mq_span_t id);

/* The part of an id that a queue manager has filled with its name; empty if there is none. */
mq_span_t mq_name_in_id(mq_span_t id);

#endif
