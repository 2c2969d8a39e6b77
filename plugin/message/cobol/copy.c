/* COPY and REPLACING.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "message/cobol/copy.h"

#include <string.h>

#define MOST_DEPTH 10
#define MOST_COPIES 200
#define MOST_WORDS 500000
#define MOST_REPLACEMENTS 50
#define LONGEST_WORD 200

typedef enum { WHOLE_WORD, LEADING, TRAILING, ANYWHERE } reach_t;

typedef struct {
    const char *old;
    const char *new;
    reach_t reach;
} replacement_t;

typedef struct {
    mq_loader_t *loader;
    wmem_array_t *words;
    int copies;
} job_t;

static bool is_named(const char *file, const char *member)
{
    static const char *const endings[] = {"", ".cpy", ".cob", ".cbl", ".copy", ".txt"};
    size_t length = strlen(member);

    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        if (g_ascii_strncasecmp(file, member, length) == 0 &&
            g_ascii_strcasecmp(file + length, endings[i]) == 0) {
            return true;
        }
    }
    return false;
}

/* A member's name loses its case on the way from a host. Only the listing of the folder is
 * searched, so no name can lead out of it. */
static const char *find_member(wmem_allocator_t *pool, const mq_cobol_word_t *member)
{
    char *folder = g_path_get_dirname(member->where.file);
    GDir *listing = g_dir_open(folder, 0, NULL);
    const char *found = NULL;

    for (const char *file; listing && (file = g_dir_read_name(listing)) != NULL;) {
        if (is_named(file, member->text) && (found == NULL || strcmp(file, found) < 0)) {
            found = wmem_strdup(pool, file);
        }
    }
    found = found ? wmem_strconcat(pool, folder, G_DIR_SEPARATOR_S, found, NULL) : NULL;
    g_clear_pointer(&listing, g_dir_close);
    g_free(folder);
    return found;
}

static bool is_operand(const mq_cobol_word_t *word)
{
    return word->kind >= MQ_COBOL_WORD && !strchr(word->text, ' ');
}

static bool read_replacement(job_t *job, const mq_cobol_word_t **at, replacement_t *replacement)
{
    reach_t reach = mq_skip_word(at, "LEADING")    ? LEADING
                    : mq_skip_word(at, "TRAILING") ? TRAILING
                                                   : WHOLE_WORD;
    const mq_cobol_word_t *old = *at;

    if (!is_operand(old) || *old->text == '\0' || !mq_is_word(old + 1, "BY") ||
        !is_operand(old + 2)) {
        return mq_refuse(job->loader, old->where, "REPLACING takes one word BY one word here");
    }
    bool is_tag = strchr(":(", *old->text) != NULL;

    *replacement = (replacement_t){old->text, old[2].text, is_tag ? ANYWHERE : reach};
    *at = old + 3;
    return true;
}

static bool replace(wmem_allocator_t *pool, mq_cobol_word_t *word, const replacement_t *rule)
{
    size_t length = strlen(word->text);
    size_t old = strlen(rule->old);

    for (size_t at = 0; length <= LONGEST_WORD && at + old <= length; at++) {
        bool in_reach = rule->reach == ANYWHERE || ((at == 0 || rule->reach == TRAILING) &&
                                                    (at + old == length || rule->reach == LEADING));

        if (in_reach && g_ascii_strncasecmp(word->text + at, rule->old, old) == 0) {
            word->text = wmem_strdup_printf(pool, "%.*s%.*s%s", (int)at, word->text, LONGEST_WORD,
                                            rule->new, word->text + at + old);
            return true;
        }
    }
    return false;
}

static bool replace_from(job_t *job, unsigned first, const mq_cobol_word_t **at)
{
    replacement_t rules[MOST_REPLACEMENTS];
    int count = 0;

    while ((*at)->kind != MQ_COBOL_PERIOD && count < MOST_REPLACEMENTS) {
        if (!read_replacement(job, at, &rules[count++])) {
            return false;
        }
    }
    for (unsigned i = first; i < wmem_array_get_count(job->words); i++) {
        mq_cobol_word_t *word = wmem_array_index(job->words, i);

        for (int rule = 0; rule < count && word->kind == MQ_COBOL_WORD &&
                           !replace(job->loader->pool, word, &rules[rule]);
             rule++) {
        }
    }
    return true;
}

static bool append_file(job_t *job, const char *path, int depth);

/* NOLINTNEXTLINE(misc-no-recursion): bounded by MOST_DEPTH */
static bool copy_member(job_t *job, const mq_cobol_word_t **at, int depth)
{
    const mq_cobol_word_t *member = *at;
    const char *path = is_operand(member) ? find_member(job->loader->pool, member) : NULL;
    unsigned first = wmem_array_get_count(job->words);

    if (path == NULL) {
        return mq_refuse(job->loader, member->where,
                         "COPY %s: there is no such file in this folder", member->text);
    }
    if (depth == MOST_DEPTH || ++job->copies > MOST_COPIES) {
        return mq_refuse(job->loader, member->where,
                         "COPY %s: more than %d members, or more than %d within each other",
                         member->text, MOST_COPIES, MOST_DEPTH);
    }
    *at = member + 1;
    if (mq_skip_word(at, "OF") || mq_skip_word(at, "IN")) {
        *at += is_operand(*at);
    }
    mq_skip_word(at, "SUPPRESS");
    if (!append_file(job, path, depth + 1) ||
        (mq_skip_word(at, "REPLACING") && !replace_from(job, first, at))) {
        return false;
    }
    return (*at)->kind == MQ_COBOL_PERIOD ||
           mq_refuse(job->loader, (*at)->where, "COPY should end before %s", (*at)->text);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static bool append_file(job_t *job, const char *path, int depth)
{
    const mq_cobol_word_t *at = mq_read_words(job->loader, path);

    for (; at && at->kind != MQ_COBOL_END; at++) {
        if (wmem_array_get_count(job->words) == MOST_WORDS) {
            return mq_refuse(job->loader, at->where, "more than %d words", MOST_WORDS);
        }
        if (!mq_skip_word(&at, "COPY")) {
            wmem_array_append(job->words, at, 1);
        } else if (!copy_member(job, &at, depth)) {
            return false;
        }
    }
    if (at && depth == 0) {
        wmem_array_append(job->words, at, 1);
    }
    return at != NULL;
}

const mq_cobol_word_t *mq_read_words_with_copies(mq_loader_t *loader, const char *path)
{
    job_t job = {loader, wmem_array_new(loader->pool, sizeof(mq_cobol_word_t)), 0};

    return append_file(&job, path, 0) ? wmem_array_get_raw(job.words) : NULL;
}
