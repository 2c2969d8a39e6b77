/* Tells from its first bytes what a structure is and how it is stored. Free of epan, as mq2pcap
 * uses it too.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_IDENTIFY_H
#define MQ_IDENTIFY_H

#include "common/integers.h"
#include "fields/schema.h"

/* The CCSIDs to assume when only the character family is known. */
#define MQ_CCSID_UTF16 1200
#define MQ_CCSID_UTF8 1208
#define MQ_CCSID_EBCDIC 500
#define MQ_NEWEST_CFH 3

/* A Version is a small number; anything above this is a sign of other bytes. */
#define MQ_PLAUSIBLE_VERSION 255

typedef enum { MQ_NOT_SPELLED, MQ_SPELLED_ASCII, MQ_SPELLED_EBCDIC } mq_spelling_t;

typedef struct {
    mq_field_t structure;
    const char *format; /* the Format that announces it; empty if none does */
    bool little_endian;
    bool ebcdic;
} mq_identity_t;

static inline bool mq_plausible_version(int32_t version)
{
    return version >= 1 && version <= MQ_PLAUSIBLE_VERSION;
}

/* The code that all EBCDIC pages give a capital, a digit or a blank. */
uint8_t mq_ebcdic(char ascii);

/* Whether the first count bytes spell the start of text. */
mq_spelling_t mq_spelling(const uint8_t *bytes, const char *text, size_t count);

/* Whether the bytes start with that structure's eye-catcher and a plausible Version. */
bool mq_identify_as(const uint8_t *bytes, size_t length, mq_field_t structure,
                    mq_identity_t *identity);

/* The same for any header that a Format announces, MQCFH included. */
bool mq_identify_header(const uint8_t *bytes, size_t length, mq_identity_t *identity);

/* The same for the structures that no Format announces: exit blocks and MQTMC2. */
bool mq_identify_block(const uint8_t *bytes, size_t length, mq_identity_t *identity);

#endif
