/* The properties that amqsbcg lists.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_LISTING_H
#define MQ_LISTING_H

#include "input.h"

typedef struct {
    message_t *message;
    char *open_name; /* of a string whose closing quote is still to come; else NULL */
    GString *open_value;
    bool has_fancy_quotes;
} listing_t;

/* These two take a line as it was written. The first returns false if its value is no string. */
bool listing_start_string(listing_t *listing, const char *line);
void listing_continue_string(listing_t *listing, const char *text);

/* Any other value, from a straightened line. */
void listing_read_value(listing_t *listing, char *line);

#endif
