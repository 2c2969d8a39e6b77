/* The words of one file of COBOL, in fixed or free form.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_WORDS_H
#define MQ_WORDS_H

#include "message/cobol/loader.h"

typedef enum {
    MQ_COBOL_END,
    MQ_COBOL_PERIOD,
    MQ_COBOL_WORD,
    MQ_COBOL_TEXT, /* a literal, without its quotes */
    MQ_COBOL_HEX,
    MQ_COBOL_PSEUDO, /* what stands between == and == */
} mq_word_kind_t;

typedef struct {
    mq_word_kind_t kind;
    const char *text;
    mq_where_t where;
} mq_cobol_word_t;

/* Ended by an MQ_COBOL_END. NULL after an error. */
const mq_cobol_word_t *mq_read_words(mq_loader_t *loader, const char *path);

static inline bool mq_is_word(const mq_cobol_word_t *word, const char *text)
{
    return word->kind == MQ_COBOL_WORD && g_ascii_strcasecmp(word->text, text) == 0;
}

/* Moves past the word, if it is that one. */
static inline bool mq_skip_word(const mq_cobol_word_t **word, const char *text)
{
    bool found = mq_is_word(*word, text);

    *word += found;
    return found;
}

/* Its value if it is a number of at most nine digits, or else -1. */
int mq_word_as_count(const mq_cobol_word_t *word);

#endif
