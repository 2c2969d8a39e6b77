/* The clauses of one entry in a copybook.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_CLAUSES_H
#define MQ_CLAUSES_H

#include "message/cobol/data_item.h"
#include "message/cobol/words.h"

typedef struct {
    mq_loader_t loader;
    const mq_cobol_word_t *at;
    mq_copybook_t *copybook;
    const mq_cobol_word_t *redefined; /* the name after REDEFINES in this entry */
} mq_parser_t;

/* Whether the word starts a clause, and so cannot be a name. */
bool mq_starts_clause(const mq_cobol_word_t *word);

/* Each reads up to the period. */
bool mq_read_clauses(mq_parser_t *parser, mq_item_t *item);
bool mq_read_condition(mq_parser_t *parser, mq_item_t *item, const char *name);

#endif
