/* What became of each rule of mqcheck on one capture, and how that is shown.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef TOOL_RESULT_H
#define TOOL_RESULT_H

#include "tools/support/output.h"

/* A filter that no frame may match, or that one must. */
typedef struct {
    const char *filter;
    bool is_required;
    const char *lacking_names; /* a filter for the calls that lack a name which it needs; or NULL */
} rule_t;

/* Its texts are harmless to a terminal, and each list is lines that end with a line feed. */
typedef struct {
    rule_t rule;
    int64_t matches;
    int64_t unnamed; /* the frames of those calls */
    char *evidence;  /* the frames that match */
    char *unread;    /* what a forbidding rule that found nothing could not look at; else NULL */
    char *warning;
    char *error;
    double seconds;
} result_t;

typedef struct {
    char *capture;
    result_t *results;
    unsigned count;
    bool is_strict; /* a rule cannot pass on traffic that could not be read */
} suite_t;

static inline bool is_broken(const result_t *result)
{
    return !result->error && (result->matches > 0) != result->rule.is_required;
}

static inline bool is_undecided(const suite_t *suite, const result_t *result)
{
    return result->error || (result->unread && suite->is_strict);
}

/* Verdicts go to the output, and each distinct error once to standard error. */
void print_suite(output_t *output, const suite_t *suite);
void print_warnings(const suite_t *suites, unsigned count);
void write_junit(output_t *output, const suite_t *suites, unsigned count);

#endif
