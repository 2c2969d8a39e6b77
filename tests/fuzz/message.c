/* The input is a record as mq2pcap writes it: a header, and a message with any chain.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_pdu("ibmmq.file", data, size);
    return 0;
}
