/* The input is a file for mq2pcap.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "harness.h"
#include "tools/mq2pcap/capture.h"
#include "tools/mq2pcap/readers.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static job_t job = {.delimiter = DEFAULT_DELIMITER,
                        .property_delimiter = DEFAULT_PROPERTY_DELIMITER,
                        .input_name = "input"};
    FILE *file = size > 0 ? fmemopen((void *)data, size, "rb") : NULL;

    if (job.writer == NULL) {
        mq_places_init();
        capture_start(&job, fopen("/dev/null", "wb"));
    }
    if (file) {
        job.format = size % 2 ? "MQSTR" : NULL;
        read_file(&job, file);
        fclose(file);
    }
    return 0;
}
