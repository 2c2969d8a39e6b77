/* The input is a byte that picks the CCSID, and the one folder of an MQRFH2.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "harness.h"

#define FIXED_SIZE 36

static void append_word(GByteArray *bytes, size_t value)
{
    uint32_t word = GUINT32_TO_BE((uint32_t)value);

    g_byte_array_append(bytes, (const uint8_t *)&word, sizeof word);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const unsigned ccsids[] = {1208, 1200, 500, 943};

    if (size == 0) {
        return 0;
    }
    GByteArray *header = g_byte_array_append(g_byte_array_new(), (const uint8_t *)"RFH ", 4);

    append_word(header, 2);
    append_word(header, FIXED_SIZE + 4 + size - 1);
    append_word(header, 273);
    append_word(header, 1208);
    g_byte_array_append(header, (const uint8_t *)"MQSTR   ", 8);
    append_word(header, 0);
    append_word(header, ccsids[data[0] % G_N_ELEMENTS(ccsids)]);
    append_word(header, size - 1);
    g_byte_array_append(header, data + 1, (guint)size - 1);
    fuzz_pdu("ibmmq.rfh2", header->data, header->len);
    g_byte_array_unref(header);
    return 0;
}
