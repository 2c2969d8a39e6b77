/* The readers of message files. Each hands its messages to the input's job.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_READERS_H
#define MQ_READERS_H

#include "input.h"

/* Recognises the format of a file, and reads it. */
void read_file(job_t *job, FILE *file);

/* Each text format has a test for a line that gives it away. */
bool is_qload_line(const char *line);
void read_qload(input_t *input);

bool is_amqsbcg_line(const char *line);
void read_amqsbcg(input_t *input);

bool is_hex_dump_line(const char *line);
void read_hex_dump(input_t *input);

/* RFHUtil's files and bare data. */
bool starts_binary_record(const job_t *job, const uint8_t *bytes, size_t length);
void read_binary(input_t *input);

/* Whether bytes start with a header or block that the plugin will know. */
bool starts_known_data(const uint8_t *bytes, size_t length);

#endif
