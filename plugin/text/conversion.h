/* From a character set to UTF-8.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_CONVERSION_H
#define MQ_CONVERSION_H

#include "common/code_page.h"
#include "compat.h"

#define MQ_MOST_UTF8_PER_BYTE 3
#define MQ_LONGEST_UTF8 4

typedef struct {
    const mq_code_page_t *page;
    int32_t ccsid;
    mq_family_t family;
    bool total;
    bool keeps_ascii;                 /* ASCII text needs no conversion */
    const uint16_t *singles;          /* NULL unless it is a single-byte set */
    struct UConverter *converters[2]; /* for the others; the second is for little-endian UTF-16 */
} mq_charset_t;

/* How integers and text are stored. */
typedef struct {
    mq_charset_t *charset; /* a stand-in, if the CCSID is unknown */
    int32_t ccsid;
    bool little_endian;
} mq_form_t;

#define MQ_ALL_VALID (-1)

/* Valid UTF-8, ended by a NUL that length does not count. It may hold other NULs. */
typedef struct {
    char *text;
    int length;
    int invalid_at; /* where the first byte became U+FFFD, or MQ_ALL_VALID */
} mq_decoded_t;

/* By its byte-order mark, its CCSID, or else the Encoding. */
bool mq_is_little_utf16(const uint8_t *bytes, int length, mq_form_t form);

/* The length of the byte-order mark that the bytes start with; 0 if there is none. */
int mq_mark_length(const uint8_t *bytes, int length, mq_form_t form);

/* Writes up to MQ_MOST_UTF8_PER_BYTE for each byte, and MQ_LONGEST_UTF8 more; but no NUL at the
 * end. */
mq_decoded_t mq_convert(char *text, const uint8_t *bytes, int length, mq_form_t form);

#endif
