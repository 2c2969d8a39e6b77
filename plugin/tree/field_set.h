/* Fields that a preference table defines, and that go when the table changes.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_FIELD_SET_H
#define MQ_FIELD_SET_H

#include "tree/item.h"

typedef struct {
    const char *about; /* tells its fields from all others */
    GPtrArray *entries;
} mq_field_set_t;

/* The set's field of that name, which is registered if it is new. NULL if the name is another's. */
const header_field_info *mq_set_field(mq_field_set_t *set, const char *name, const char *label,
                                      mq_kind_t kind);

/* Whether a field outside the set has the name. */
bool mq_is_taken(const mq_field_set_t *set, const char *name);

bool mq_wants_any_in(const mq_field_set_t *set, mq_span_t span);

void mq_clear_field_set(mq_field_set_t *set);

#endif
