/* Runs packets through epan with the plugin linked in.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_HARNESS_H
#define MQ_HARNESS_H

#include <stddef.h>
#include <stdint.h>

#include <glib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Dissects GByteArrays twice: with no tree, and with the whole tree, columns and JSON. */
void fuzz_packets(GPtrArray *packets, int encapsulation);

/* The same for one exported PDU. */
void fuzz_pdu(const char *dissector, const uint8_t *data, size_t size);

#endif
