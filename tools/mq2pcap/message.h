/* A message while it is put together.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_MESSAGE_H
#define MQ_MESSAGE_H

#include <glib.h>

#include "common/identify.h"
#include "common/offsets.h"

#define NAME_SIZE 48

/* 101 MiB: MQ's 100, with room for the headers that a queue manager adds. */
#define LONGEST_DATA 105906176

/* The file may have left out the end, but does not say so. */
#define MAY_BE_CUT (-1)

typedef struct {
    bool started;
    bool bad; /* an error has been reported, and the message will be left out */
    bool too_long;
    unsigned line;
    char queue[NAME_SIZE + 1];
    char qmgr[NAME_SIZE + 1];
    uint8_t md[MQ_LONGEST_MD];
    size_t md_length; /* 0 if it has no MQMD */
    GString *listing; /* its properties, as <elt> tags */
    GByteArray *data;
    uint32_t absent; /* a bit for each field of the MQMD that the file left out */
    bool is_lossy;   /* some of its bytes are not the original ones */
    int32_t missing; /* bytes at the end that the file left out, or MAY_BE_CUT */
} message_t;

void message_init(message_t *message);
void message_reset(message_t *message);
void message_free(message_t *message);

void message_start(message_t *message, unsigned line);
void message_append(message_t *message, const void *bytes, size_t length);

/* Decodes pairs of hex digits into the data, and returns the first character that is in no pair. */
const char *message_append_hex(message_t *message, const char *text);

/* Adds a property. A NULL type stands for a string, and a NULL value for null. */
void message_add_property(message_t *message, const char *name, const char *type,
                          const char *value);

/* Whether bytes start with a header or block that the plugin will know. */
bool starts_known_data(const uint8_t *bytes, size_t length);

/* Takes a binary MQMD off the start of the data, if there is one. False if it is cut short. */
bool message_split_descriptor(message_t *message);

/* The put time, in microseconds since 1970; 0 if there is none. */
int64_t message_put_time(const message_t *message);

/* For text formats, whose MQMD is written field by field, big-endian. */

/* Gives the message an MQMD with MQ's defaults, unless it has one. */
void message_describe(message_t *message);
int32_t message_number(const message_t *message, mq_field_t field);

/* As store_field. */
bool message_set_field(message_t *message, mq_field_t field, const char *value, bool is_hex);

#endif
