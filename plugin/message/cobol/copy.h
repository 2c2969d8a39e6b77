/* The words of a copybook, with those of the members that it copies.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_COPY_H
#define MQ_COPY_H

#include "message/cobol/words.h"

/* As mq_read_words. */
const mq_cobol_word_t *mq_read_words_with_copies(mq_loader_t *loader, const char *path);

#endif
