/* The character sets that CCSIDs stand for.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_CODE_PAGE_H
#define MQ_CODE_PAGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MQ_NO_CHARACTER 0xFFFD
#define MQ_BYTE_VALUES 256
#define MQ_UTF8_MARK "\xEF\xBB\xBF"

/* Mixed EBCDIC has these around its double-byte characters. */
#define MQ_SHIFT_OUT 0x0E
#define MQ_SHIFT_IN 0x0F

typedef enum {
    MQ_FAMILY_UTF8,
    MQ_FAMILY_UTF16,
    MQ_FAMILY_UTF32,
    MQ_FAMILY_ASCII,
    MQ_FAMILY_ASCII_MIXED,
    MQ_FAMILY_EBCDIC,
    MQ_FAMILY_EBCDIC_MIXED,
} mq_family_t;

/* Codes that follow each other, and that IBM's client reads otherwise than ICU does. */
typedef struct {
    uint32_t first;
    uint32_t count;
    const uint16_t *characters;
} mq_correction_t;

typedef struct {
    const uint16_t *ccsids; /* ended by 0 */
    mq_family_t family;
    const char *icu; /* the name of its converter; NULL for UTF-8 */
    enum { MQ_ORDER_OF_ENCODING, MQ_ALWAYS_BIG, MQ_ALWAYS_LITTLE } order;
    const mq_correction_t *corrections; /* in the order of their codes */
    size_t correction_count;
    bool starts_shifted; /* it is the double-byte half of its converter */
} mq_code_page_t;

/* NULL if the CCSID is unknown. */
const mq_code_page_t *mq_code_page(int32_t ccsid);

static inline bool mq_is_ebcdic_family(mq_family_t family)
{
    return family == MQ_FAMILY_EBCDIC || family == MQ_FAMILY_EBCDIC_MIXED;
}

/* What IBM's client reads a code as, where ICU has found that character or none. */
uint32_t mq_corrected(const mq_code_page_t *page, uint32_t code, uint32_t found);

/* The character of each byte in a single-byte set. NULL for other sets, and if ICU lacks it. */
const uint16_t *mq_single_bytes(const mq_code_page_t *page);

/* "UTF-8", "UTF-16LE" or the like, if the bytes start with a byte-order mark; else NULL. */
const char *mq_marked_encoding(const uint8_t *bytes, size_t length);

/* These convert in place between Latin-1 and a CCSID that has the same characters. */
void mq_to_latin1(int32_t ccsid, uint8_t *bytes, size_t length);
void mq_from_latin1(int32_t ccsid, uint8_t *bytes, size_t length);

#endif
