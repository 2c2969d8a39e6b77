/* What MQ makes of a folder and its names.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_FOLDER_RULES_H
#define MQ_FOLDER_RULES_H

#include "message/chain.h"
#include "message/properties/document.h"

#define MQ_LONGEST_PROPERTY_NAME 4095

typedef enum {
    MQ_COUNTS_AS_UNREAD, /* no start tag has been met */
    MQ_COUNTS_AS_DATA,
    MQ_COUNTS_AS_PROPERTIES,
    MQ_COUNTS_AS_NOTHING, /* a repetition that MQ ignores */
} mq_counts_as_t;

typedef struct {
    mq_header_t *header;
    mq_document_t *document;
    mq_counts_as_t counts_as;
    unsigned traits;
    bool is_response;
    bool unreadable;
} mq_folder_t;

void mq_classify_folder(mq_folder_t *folder, const mq_token_t *token,
                        const mq_attributes_t *attributes);

/* The field that says what the folder counts as. */
mq_field_t mq_folder_field(const mq_folder_t *folder);

/* Each puts its findings on the tree of the span. */
void mq_check_opening(mq_folder_t *folder, const mq_token_t *token,
                      const mq_attributes_t *attributes, mq_span_t shown);
/* Whether the folder has the strict syntax of <mq>. */
bool mq_is_restricted(const mq_folder_t *folder);

/* The same as mq_check_element, for a plain element in a folder that is not restricted. */
void mq_check_plain_element(mq_folder_t *folder, const mq_plain_element_t *element,
                            mq_span_t shown);

void mq_check_element(mq_folder_t *folder, const mq_token_t *token,
                      const mq_attributes_t *attributes, mq_span_t shown);
void mq_name_unreadable(mq_folder_t *folder, const mq_token_t *token, mq_span_t shown);
void mq_name_too_long(mq_folder_t *folder, mq_span_t shown);

/* Whether text starts with the tag of a folder that MQ defines. */
bool mq_starts_like_folder(const char *text);

#endif
