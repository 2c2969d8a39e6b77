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
#define MQ_FIRST_TRAIL_BYTE 0x40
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

/* A code that IBM's client reads otherwise than ICU does. */
typedef struct {
    uint32_t code;
    uint16_t character;
} mq_correction_t;

typedef struct {
    const uint16_t *ccsids; /* ended by 0 */
    mq_family_t family;
    enum { MQ_ORDER_OF_ENCODING, MQ_ALWAYS_BIG, MQ_ALWAYS_LITTLE } order;
    const uint16_t *singles;        /* the character of each byte */
    const uint16_t *const *doubles; /* for each lead byte, those of its trail bytes */
    const char *icu;                /* the converter of a set that has no tables here */
    const mq_correction_t *corrections;
    bool starts_shifted; /* it is the double-byte half of its converter */
} mq_code_page_t;

extern const mq_code_page_t mq_code_pages[];
extern const size_t mq_code_page_count;

/* NULL if the CCSID is unknown. */
const mq_code_page_t *mq_code_page(int32_t ccsid);

static inline bool mq_is_ebcdic_family(mq_family_t family)
{
    return family == MQ_FAMILY_EBCDIC || family == MQ_FAMILY_EBCDIC_MIXED;
}

/* These convert in place between Latin-1 and a CCSID that has the same characters. */
void mq_to_latin1(int32_t ccsid, uint8_t *bytes, size_t length);
void mq_from_latin1(int32_t ccsid, uint8_t *bytes, size_t length);

#endif
