/* Holds the tables of fields/charsets.def.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "common/code_page.h"

#define CODE_PAGE(numbers, ...) {.ccsids = numbers, .family = __VA_ARGS__},
#define CCSIDS(...) ((const uint16_t[]){__VA_ARGS__, 0})
#define DOUBLES(...) ((const uint16_t *const[MQ_BYTE_VALUES]){__VA_ARGS__})
#define CORRECTIONS(...) ((const mq_correction_t[]){__VA_ARGS__})

const mq_code_page_t mq_code_pages[] = {
#include "fields/charsets.def"
};

const size_t mq_code_page_count = sizeof mq_code_pages / sizeof *mq_code_pages;

const mq_code_page_t *mq_code_page(int32_t ccsid)
{
    for (size_t i = 0; i < mq_code_page_count; i++) {
        for (const uint16_t *number = mq_code_pages[i].ccsids; *number; number++) {
            if (*number == ccsid) {
                return &mq_code_pages[i];
            }
        }
    }
    return NULL;
}

void mq_to_latin1(int32_t ccsid, uint8_t *bytes, size_t length)
{
    const uint16_t *characters = mq_code_page(ccsid)->singles;

    for (size_t i = 0; i < length; i++) {
        bytes[i] = (uint8_t)characters[bytes[i]];
    }
}

void mq_from_latin1(int32_t ccsid, uint8_t *bytes, size_t length)
{
    const uint16_t *characters = mq_code_page(ccsid)->singles;
    uint8_t codes[MQ_BYTE_VALUES] = {0};

    for (int code = 0; code < MQ_BYTE_VALUES; code++) {
        codes[(uint8_t)characters[code]] = (uint8_t)code;
    }
    for (size_t i = 0; i < length; i++) {
        bytes[i] = codes[bytes[i]];
    }
}
