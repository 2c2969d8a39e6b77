/* What the reports that write JSON lines share.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_JSON_H
#define MQ_JSON_H

#include "analysis/event.h"

#include <wsutil/json_dumper.h>

/* Each writes a member of an object. What is NULL or not known becomes null. */
void mq_json_text(json_dumper *json, const char *key, const char *text);
void mq_json_number(json_dumper *json, const char *key, int64_t number);
void mq_json_number_if(json_dumper *json, const char *key, int64_t number, bool known);
void mq_json_boolean(json_dumper *json, const char *key, bool value);
void mq_json_seconds(json_dumper *json, const char *key, int64_t nanoseconds, bool known);
void mq_json_base64(json_dumper *json, const char *key, mq_bytes_t bytes);
void mq_json_id(json_dumper *json, const char *key, const uint8_t *id, bool known);

/* The members from queue to conversation. */
void mq_json_context(json_dumper *json, const mq_context_t *context);

/* A value alone. */
void mq_json_hex(json_dumper *json, mq_bytes_t bytes);

/* A line is one object. Ending it prints it, and ends the program if it cannot be written. */
void mq_json_begin_line(json_dumper *json);
void mq_json_end_line(json_dumper *json);

/* For many lines that nobody waits for. They are printed by the next mq_json_end_line at the
 * latest. */
void mq_json_end_buffered_line(json_dumper *json);

#endif
