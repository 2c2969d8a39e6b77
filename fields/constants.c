/* Expands constants.def into mq_constants.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "fields/constants.h"

#include <stddef.h>

#define GROUP(name) {#name, NULL, 0, MQ_ROLE_GROUP},
#define FLAG_GROUP(name) {#name, NULL, 0, MQ_ROLE_GROUP},
#define TEXT_CONSTANT(name, text) {#name, text, 0, MQ_ROLE_TEXT},
#define CONSTANT(name, value) {#name, #name, value, MQ_ROLE_VALUE},
#define ALIAS(name, value) {#name, #name, value, MQ_ROLE_ALIAS},
#define LABELLED(name, value, label) {#name, label, value, MQ_ROLE_VALUE},
#define SUBFIELD(name, mask, label) {#name, label, mask, MQ_ROLE_SUBFIELD},

const mq_constant_t mq_constants[] = {
#include "constants.def"
    {NULL, NULL, 0, MQ_ROLE_GROUP},
};
