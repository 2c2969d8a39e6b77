/* Message properties, from an MQRFH2, an MQRFH or the listing in a file.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_PROPERTY_H
#define MQ_PROPERTY_H

#include "message/message.h"
#include "message/properties/document.h"

typedef struct {
    const char *name; /* with its folder and groups */
    const char *value;
    const char *type;
    bool nil;
    bool repeatable; /* no repetition of the name wins or loses */
    mq_span_t whole;
    mq_span_t name_span;
    mq_span_t value_span;
} mq_property_t;

/* Whether anybody asks for the properties of a message. */
bool mq_wants_properties(const mq_message_t *message, mq_span_t span);

/* Returns the property's span, under its item if that was wanted. */
mq_span_t mq_add_property(mq_message_t *message, const mq_property_t *property);

/* The same for an element of a document, under that name. */
mq_span_t mq_add_element(mq_message_t *message, mq_document_t *document, const mq_token_t *token,
                         const mq_attributes_t *attributes, const char *name, bool repeatable);

/* Learns the type of the body from the value of mcd.Msd. */
void mq_set_domain(mq_message_t *message, mq_bytes_t domain);

#endif
