/* Byte orders and character sets: what a CCSID means.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_CHARSET_H
#define MQ_CHARSET_H

#include "common/identify.h"
#include "text/conversion.h"

mq_form_t mq_form(int32_t ccsid, bool little_endian);

/* The form, if it is of that family and fit for the text of a structure, or else a stand-in. */
mq_form_t mq_form_in_family(mq_form_t form, bool ebcdic);

bool mq_is_known(mq_form_t form);
mq_family_t mq_family(mq_form_t form);
bool mq_is_ebcdic(mq_form_t form);

/* Whether each byte sequence is valid, so that checking can be spared. */
bool mq_is_total(mq_form_t form);

/* Whether ASCII bytes mean the same in it. */
bool mq_keeps_ascii(mq_form_t form);

/* The ASCII character that a byte stands for; 0 if none. */
char mq_as_ascii(uint8_t byte, mq_form_t form);

/* The other way. */
uint8_t mq_byte_for(char character, mq_form_t form);

static inline uint8_t mq_blank_of(mq_form_t form)
{
    return mq_is_ebcdic(form) ? mq_ebcdic(' ') : ' ';
}

/* How many bytes an ASCII character takes. */
int mq_unit_of(mq_form_t form);

bool mq_is_ascii(const uint8_t *bytes, int length);

mq_decoded_t mq_decode(wmem_allocator_t *pool, const uint8_t *bytes, int length, mq_form_t form);

/* The same for a padded field: up to the first NUL, without trailing blanks. */
mq_decoded_t mq_decode_field(wmem_allocator_t *pool, const uint8_t *bytes, int length,
                             mq_form_t form);

/* The same without a pool, into length + 1 bytes. False unless the text is ASCII as it stands. */
bool mq_copy_plain_field(char *text, const uint8_t *bytes, int length, mq_form_t form);

/* The text as a C string, with U+2400 for each NUL. The second drops those at its end. */
char *mq_show_nuls(wmem_allocator_t *pool, const mq_decoded_t *decoded);
const char *mq_without_nuls(wmem_allocator_t *pool, const mq_decoded_t *decoded);

/* Whether the text can be seen to be valid without converting it. */
bool mq_is_surely_valid(const uint8_t *bytes, int length, mq_form_t form);

/* The offset of the first invalid byte, or MQ_ALL_VALID. Converts only where it has to. */
int mq_first_invalid(wmem_allocator_t *pool, const uint8_t *bytes, int length, mq_form_t form);

#endif
