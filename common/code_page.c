/* Finds the rows of fields/charsets.def, and fills the table of a single-byte set from ICU.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "common/code_page.h"

#include <stdlib.h>

#include <glib.h>
#include <unicode/ucnv.h>

#define EBCDIC_NEW_LINE 0x15
#define EBCDIC_LINE_FEED 0x25

#define CODE_PAGE(numbers, ...) {.ccsids = numbers, .family = __VA_ARGS__},
#define CCSIDS(...) ((const uint16_t[]){__VA_ARGS__, 0})
#define RUN(first, text)                                                                           \
    {                                                                                              \
        first, G_N_ELEMENTS(text) - 1, text                                                        \
    }
#define CORRECTIONS(...)                                                                           \
    .corrections = (const mq_correction_t[]){__VA_ARGS__},                                         \
    .correction_count = sizeof((const mq_correction_t[]){__VA_ARGS__}) / sizeof(mq_correction_t)

static const mq_code_page_t pages[] = {
#include "fields/charsets.def"
};

const mq_code_page_t *mq_code_page(int32_t ccsid)
{
    for (size_t i = 0; i < G_N_ELEMENTS(pages); i++) {
        for (const uint16_t *number = pages[i].ccsids; *number; number++) {
            if (*number == ccsid) {
                return &pages[i];
            }
        }
    }
    return NULL;
}

static int compare_with_run(const void *code, const void *row)
{
    const mq_correction_t *run = row;

    return *(const uint32_t *)code < run->first
               ? -1
               : *(const uint32_t *)code - run->first >= run->count;
}

uint32_t mq_corrected(const mq_code_page_t *page, uint32_t code, uint32_t found)
{
    const mq_correction_t *run = page->corrections
                                     ? bsearch(&code, page->corrections, page->correction_count,
                                               sizeof *run, compare_with_run)
                                     : NULL;

    if (mq_is_ebcdic_family(page->family) &&
        (code == EBCDIC_NEW_LINE || code == EBCDIC_LINE_FEED)) {
        return '\n';
    }
    return run ? run->characters[code - run->first] : found;
}

/* Control codes that a set leaves out stand for themselves. */
static uint16_t *fill_table(const mq_code_page_t *page)
{
    UErrorCode status = U_ZERO_ERROR;
    UConverter *converter = ucnv_open(page->icu, &status);
    uint16_t *table = converter ? g_new(uint16_t, MQ_BYTE_VALUES) : NULL;

    ucnv_setToUCallBack(converter, UCNV_TO_U_CALLBACK_STOP, NULL, NULL, NULL, &status);
    for (uint32_t code = 0; table && code < MQ_BYTE_VALUES; code++) {
        UChar found[2];

        status = U_ZERO_ERROR;
        bool is_valid = ucnv_toUChars(converter, found, 2, &(char){(char)code}, 1, &status) == 1 &&
                        U_SUCCESS(status);

        table[code] = (uint16_t)mq_corrected(page, code,
                                             is_valid     ? *found
                                             : code < ' ' ? code
                                                          : MQ_NO_CHARACTER);
    }
    ucnv_close(converter);
    return table;
}

const uint16_t *mq_single_bytes(const mq_code_page_t *page)
{
    static uint16_t *tables[G_N_ELEMENTS(pages)];
    static GMutex lock;
    uint16_t **table = &tables[page - pages];

    if (page->family == MQ_FAMILY_ASCII || page->family == MQ_FAMILY_EBCDIC) {
        g_mutex_lock(&lock);
        *table = *table ? *table : fill_table(page);
        g_mutex_unlock(&lock);
    }
    return *table;
}

/* ICU also knows marks such as UTF-7's, which are ordinary text in ASCII. */
const char *mq_marked_encoding(const uint8_t *bytes, size_t length)
{
    UErrorCode status = U_ZERO_ERROR;
    const char *name = ucnv_detectUnicodeSignature(
        (const char *)bytes, (int32_t)MIN(length, sizeof(UChar32)), NULL, &status);

    return name && (g_str_has_suffix(name, "E") || g_str_equal(name, "UTF-8")) ? name : NULL;
}

void mq_to_latin1(int32_t ccsid, uint8_t *bytes, size_t length)
{
    const uint16_t *characters = mq_single_bytes(mq_code_page(ccsid));

    for (size_t i = 0; characters && i < length; i++) {
        bytes[i] = (uint8_t)characters[bytes[i]];
    }
}

void mq_from_latin1(int32_t ccsid, uint8_t *bytes, size_t length)
{
    const uint16_t *characters = mq_single_bytes(mq_code_page(ccsid));
    uint8_t codes[MQ_BYTE_VALUES] = {0};

    for (int code = 0; characters && code < MQ_BYTE_VALUES; code++) {
        codes[(uint8_t)characters[code]] = (uint8_t)code;
    }
    for (size_t i = 0; characters && i < length; i++) {
        bytes[i] = codes[bytes[i]];
    }
}
