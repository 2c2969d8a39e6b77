/* Scans the XML-like text of an MQRFH2 folder or a JMS body. Unlike an XML parser it gives byte
 * offsets, and goes on after an error. It allocates nothing.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_SCANNER_H
#define MQ_SCANNER_H

#include <string.h>

#include "tree/pdu.h"

typedef struct {
    int offset;
    int length;
} mq_range_t;

typedef enum {
    MQ_TOKEN_END,
    MQ_TOKEN_OPEN,  /* of an outermost tag, or of one with children */
    MQ_TOKEN_CLOSE, /* one for every MQ_TOKEN_OPEN, even if the text lacks it */
    MQ_TOKEN_ELEMENT,
    MQ_TOKEN_JUNK,
    MQ_TOKEN_TOO_DEEP,
} mq_token_kind_t;

typedef struct {
    mq_token_kind_t kind;
    mq_range_t whole;
    mq_range_t name;
    mq_range_t attributes;
    mq_range_t value;
    bool has_plain_name; /* of letters, digits and underscores alone */
    const char *problem; /* NULL if it is well-formed */
} mq_token_t;

typedef struct {
    const char *text;
    int length;
    int at;
    int depth;
    int closing; /* how many MQ_TOKEN_CLOSE are due */
    mq_range_t open[MQ_MOST_NESTING];
} mq_scanner_t;

void mq_scanner_start(mq_scanner_t *scanner, const char *text, int length);

/* False at the end. Every token but a due MQ_TOKEN_CLOSE consumes text, so that comes. */
bool mq_scan(mq_scanner_t *scanner, mq_token_t *token);

typedef struct {
    mq_range_t name;
    mq_range_t type; /* empty if it has none */
    mq_range_t value;
} mq_plain_element_t;

/* Takes the next token if it is an element as most are written: <name>value</name> or
 * <name dt='type'>value</name>, with a plain name. It is faster than mq_scan, which would find the
 * same. */
bool mq_scan_plain_element(mq_scanner_t *scanner, mq_plain_element_t *element);

/* Splits the next name='value' off a token's attributes. If that fails, what is left of them is
 * malformed. */
bool mq_scan_attribute(const mq_scanner_t *scanner, mq_range_t *attributes, mq_range_t *name,
                       mq_range_t *value);

static inline bool mq_range_is(const mq_scanner_t *scanner, mq_range_t range, const char *text)
{
    return (size_t)range.length == strlen(text) &&
           memcmp(scanner->text + range.offset, text, strlen(text)) == 0;
}

#endif
