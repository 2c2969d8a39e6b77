/* What a PICTURE string says.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_PICTURE_H
#define MQ_PICTURE_H

#include "compat.h"

#define MQ_MOST_DIGITS 38
#define MQ_LARGEST_RECORD (100 << 20)

typedef enum {
    MQ_PICTURE_NONE,
    MQ_PICTURE_TEXT,
    MQ_PICTURE_NUMBER,
    MQ_PICTURE_EDITED,
} mq_category_t;

typedef struct {
    mq_category_t category;
    int positions; /* characters, without a separate sign */
    int digits;
    int scale; /* the value is its digits divided by this power of ten; P may make it negative */
    bool is_signed;
    char wide; /* N or G, if its characters take two bytes; U for UTF-8 */

    /* Of an edited number, a symbol for each position: 9 a digit, Z one that may be suppressed, -
     * a sign, C the first letter of CR or DB, and a blank for anything inserted. */
    const char *symbols;
} mq_picture_t;

/* False if the text is no picture. */
bool mq_parse_picture(wmem_allocator_t *pool, const char *text, mq_picture_t *picture);

#endif
