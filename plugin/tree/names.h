/* The names of values, from the groups in fields/constants.def.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_NAMES_H
#define MQ_NAMES_H

#include "compat.h"
#include "fields/constants.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): the member is declared here */
#define FOR_EACH_MEMBER(member, group)                                                             \
    for (const mq_constant_t *member = (group); (member)->role != MQ_ROLE_GROUP; (member)++)
/* NOLINTEND(bugprone-macro-parentheses) */

typedef void (*mq_flag_formatter_t)(char *label, uint32_t value);

/* The first member of a group. */
const mq_constant_t *mq_group(const char *name);

/* The values of groups joined by '|'. Where two groups name a value, the first one counts. */
value_string_ext *mq_value_names(const char *groups);
const val64_string *mq_value_names64(const char *groups);

/* The values of a subfield, shifted down as Wireshark shows them. */
const value_string *mq_subfield_names(const char *group, uint32_t mask);

/* Whether a member of a flag group is a bit of its own, outside all subfields. */
bool mq_is_flag_bit(const mq_constant_t *group, const mq_constant_t *member);

/* Whether a member names a bit that is set, or the value of a subfield. */
bool mq_describes_flags(const mq_constant_t *group, const mq_constant_t *member, uint32_t flags);

/* Spells out the bits of a flag group. */
mq_flag_formatter_t mq_flag_formatter(const char *group);

/* The constant whose value is that text, or NULL. */
const char *mq_text_name(const mq_constant_t *group, const char *text);

#endif
