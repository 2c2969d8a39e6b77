/* One folder of an MQRFH2.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_FOLDER_H
#define MQ_FOLDER_H

#include "message/chain.h"
#include "message/properties/property.h"

/* Checks a folder, and shows it if properties are wanted. False if a limit was reached. */
bool mq_read_folder(mq_header_t *header, mq_span_t data, bool wanted);

#endif
