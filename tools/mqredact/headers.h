/* Copies the headers below MQ, and gives them the checksums of the new payload.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_HEADERS_H
#define MQ_HEADERS_H

#include "layers.h"

/* To be called when the payload's copy is complete. */
void copy_headers(const frame_t *frame, const layers_t *layers, bool renames);

#endif
