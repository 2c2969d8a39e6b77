/* The pseudonyms of mqredact, and the file of --map. After its first line, that has a line for
 * each:
 * its kind, the pseudonym and the original, with tabs between them.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_PSEUDONYM_MAP_H
#define MQ_PSEUDONYM_MAP_H

#include <stdbool.h>

#include <glib.h>

#define MQ_MAP_HEADING "# mqredact map, version 1"

typedef struct {
    GHashTable *given; /* kind, length and original -> pseudonym */
    GHashTable *taken;
    GHashTable *counts; /* by first letter and length */
    GString *lines;
    bool has_run_out; /* of pseudonyms of some short length */
} mq_pseudonym_map_t;

mq_pseudonym_map_t *mq_new_pseudonym_map(void);

/* False if the file is no map. One that does not exist is an empty map. */
bool mq_read_pseudonym_map(mq_pseudonym_map_t *map, const char *path);
bool mq_add_pseudonym_line(mq_pseudonym_map_t *map, const char *line);

/* NULL if it has none yet. A length of 0 is for pseudonyms that need not be as long as anything. */
const char *mq_known_pseudonym(const mq_pseudonym_map_t *map, const char *kind,
                               const char *original, int length);
const char *mq_enter_pseudonym(mq_pseudonym_map_t *map, const char *kind, const char *original,
                               const char *pseudonym);

/* The known one, or else a new one of that length that stands for nothing else. */
const char *mq_pseudonym(mq_pseudonym_map_t *map, const char *kind, const char *original,
                         int length);

#endif
