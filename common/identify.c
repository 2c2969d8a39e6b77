/* The eye-catcher gives a structure's character family, and Version its byte order.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "common/identify.h"

#include <string.h>

#include "common/offsets.h"
#include "fields/constants.h"

typedef struct {
    mq_field_t structure;
    const char *format;
    int32_t oldest;
    int32_t newest;
} announced_t;

static const announced_t headers[] = {
#define HEADER(structure, format, oldest, newest, ...) {structure, format, oldest, newest},
#include "fields/formats.def"
#undef HEADER
};

uint8_t mq_ebcdic(char ascii)
{
    if (ascii >= 'S') {
        return (uint8_t)(0xE2 + ascii - 'S');
    }
    if (ascii >= 'J') {
        return (uint8_t)(0xD1 + ascii - 'J');
    }
    if (ascii >= 'A') {
        return (uint8_t)(0xC1 + ascii - 'A');
    }
    return ascii == ' ' ? 0x40 : (uint8_t)(0xF0 + ascii - '0');
}

mq_spelling_t mq_spelling(const uint8_t *bytes, const char *text, size_t count)
{
    if (memcmp(bytes, text, count) == 0) {
        return MQ_SPELLED_ASCII;
    }
    for (size_t i = 0; i < count; i++) {
        if (bytes[i] != mq_ebcdic(text[i])) {
            return MQ_NOT_SPELLED;
        }
    }
    return MQ_SPELLED_EBCDIC;
}

static bool identify_cfh(const uint8_t *bytes, size_t length, mq_identity_t *identity)
{
    if (length < mq_place(MQCFH_Command).offset) {
        return false;
    }
    const uint8_t *struc_length = bytes + mq_place(MQCFH_StrucLength).offset;
    bool little = struc_length[0] != 0;
    int32_t version = mq_load_int32(bytes + mq_place(MQCFH_Version).offset, little);

    *identity = (mq_identity_t){MQCFH, "MQPCF", little, false};
    return mq_load_int32(struc_length, little) == mq_place(MQCFH).size && version >= 1 &&
           version <= MQ_NEWEST_CFH && mq_plausible_version(mq_load_int32(bytes, little));
}

bool mq_identify_as(const uint8_t *bytes, size_t length, mq_field_t structure,
                    mq_identity_t *identity)
{
    if (structure == MQCFH) {
        return identify_cfh(bytes, length, identity);
    }
    if (length < MQ_IDENTITY_SIZE) {
        return false;
    }
    mq_spelling_t spelling = mq_spelling(bytes, mq_rows[structure].eye_catcher, MQ_STRUCID_SIZE);
    const uint8_t *version = bytes + MQ_STRUCID_SIZE;

    if (spelling == MQ_NOT_SPELLED) {
        return false;
    }
    *identity = (mq_identity_t){structure, "", version[0] != 0, spelling == MQ_SPELLED_EBCDIC};
    if (structure == MQTMC2) {
        return mq_spelling(version, "   1", MQ_WORD) || mq_spelling(version, "   2", MQ_WORD);
    }
    return mq_plausible_version(mq_load_int32(version, identity->little_endian));
}

/* Spares most bodies the search: a Version has zeros in its middle. */
static bool may_have_version(const uint8_t *bytes, size_t length)
{
    return length >= MQ_IDENTITY_SIZE && bytes[5] == 0 && bytes[6] == 0;
}

bool mq_identify_header(const uint8_t *bytes, size_t length, mq_identity_t *identity)
{
    if (!may_have_version(bytes, length)) {
        return false;
    }
    for (size_t i = 0; i < sizeof headers / sizeof *headers; i++) {
        if (mq_identify_as(bytes, length, headers[i].structure, identity)) {
            int32_t version = mq_load_int32(bytes + MQ_STRUCID_SIZE, identity->little_endian);

            if (version >= headers[i].oldest && version <= headers[i].newest) {
                identity->format = headers[i].format;
                return true;
            }
        }
    }
    return identify_cfh(bytes, length, identity);
}

bool mq_identify_block(const uint8_t *bytes, size_t length, mq_identity_t *identity)
{
    if (!may_have_version(bytes, length)) {
        return mq_identify_as(bytes, length, MQTMC2, identity);
    }
    return mq_identify_as(bytes, length, MQPSXP, identity) ||
           mq_identify_as(bytes, length, MQPBC, identity) ||
           mq_identify_as(bytes, length, MQSBC, identity);
}
