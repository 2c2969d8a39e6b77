/* Writes results as text and as JUnit XML.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "tools/mqcheck/result.h"

#include <inttypes.h>
#include <string.h>

#include "common/escape.h"
#include "tools/support/terminal.h"

static char *rule_text(rule_t rule)
{
    char *filter = mq_escape(rule.filter);
    char *text = g_strconcat(rule.is_required ? "require " : "forbid ", filter, NULL);

    g_free(filter);
    return text;
}

static char *verdict_of(const result_t *result)
{
    if (result->error || result->matches == 0) {
        return g_strdup(result->error    ? result->error
                        : result->unread ? "no frame matches, but some traffic could not be read"
                                         : "no frame matches");
    }
    return g_strdup_printf("%" PRId64 " %s", result->matches,
                           result->matches == 1 ? "frame matches" : "frames match");
}

static void print_result(output_t *output, const suite_t *suite, const result_t *result)
{
    GString *text = g_string_new(is_broken(result)             ? "FAIL"
                                 : is_undecided(suite, result) ? "??  "
                                                               : "ok  ");
    char *rule = rule_text(result->rule);
    char *verdict = verdict_of(result);

    g_string_append_printf(text, " %s: %s: %s\n", suite->capture, rule, verdict);
    for (const char *line = result->evidence; is_broken(result) && *line;
         line = strchr(line, '\n') + 1) {
        g_string_append_printf(text, "     %.*s\n", (int)strcspn(line, "\n"), line);
    }
    output_print(output, text->str);
    g_string_free(text, TRUE);
    g_free(rule);
    g_free(verdict);
}

void print_suite(output_t *output, const suite_t *suite)
{
    const char *unread = "";
    const char *latest_error = NULL;

    for (const result_t *result = suite->results; result < suite->results + suite->count;
         result++) {
        if (result->error == NULL) {
            print_result(output, suite, result);
        } else if (g_strcmp0(result->error, latest_error) != 0) {
            complain("%s: %s", suite->capture, latest_error = result->error);
        }
        unread = result->unread ? result->unread : unread;
    }
    for (; *unread; unread = strchr(unread, '\n') + 1) {
        complain("%s%s: could not read: %.*s", suite->is_strict ? "" : "warning: ", suite->capture,
                 (int)strcspn(unread, "\n"), unread);
    }
}

void print_warnings(const suite_t *suites, unsigned count)
{
    for (unsigned rule = 0; rule < suites->count; rule++) {
        const result_t *result = &suites->results[rule];

        for (unsigned i = 1; i < count && result->warning == NULL; i++) {
            result = &suites[i].results[rule];
        }
        if (result->warning) {
            char *text = rule_text(result->rule);

            complain("warning: a test in '%s' can never match: %s", text, result->warning);
            g_free(text);
        }
    }
}

/* Each text that it fills in is escaped for XML. */
G_GNUC_PRINTF(2, 3) static void put(output_t *output, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *markup = g_markup_vprintf_escaped(format, arguments);

    va_end(arguments);
    output_print(output, markup);
    g_free(markup);
}

static void put_counts(output_t *output, const suite_t *suites, unsigned count)
{
    unsigned failures = 0;
    unsigned errors = 0;

    for (const suite_t *suite = suites; suite < suites + count; suite++) {
        for (unsigned i = 0; i < suite->count; i++) {
            failures += is_broken(&suite->results[i]);
            errors += is_undecided(suite, &suite->results[i]);
        }
    }
    put(output, " tests=\"%u\" failures=\"%u\" errors=\"%u\">\n", count * suites->count, failures,
        errors);
}

/* GitLab shows only an element's text, so that repeats the message. */
static void put_case(output_t *output, const suite_t *suite, const result_t *result)
{
    char *rule = rule_text(result->rule);
    char *verdict = verdict_of(result);
    const char *element = is_broken(result) ? "failure" : "error";
    const char *details = result->unread      ? result->unread
                          : is_broken(result) ? result->evidence
                                              : "";

    put(output, "<testcase classname=\"%s\" name=\"%s\" time=\"%.3f\">", suite->capture, rule,
        result->seconds);
    if (is_broken(result) || is_undecided(suite, result)) {
        put(output, "<%s message=\"%s\">%s\n%s</%s>", element, verdict, verdict, details, element);
    } else if (result->unread || result->warning) {
        put(output, "<system-out>%s\n%s</system-out>", result->warning ? result->warning : "",
            details);
    }
    put(output, "</testcase>\n");
    g_free(rule);
    g_free(verdict);
}

void write_junit(output_t *output, const suite_t *suites, unsigned count)
{
    put(output, "<?xml version=\"1.0\" encoding=\"utf-8\"?>\n<testsuites");
    put_counts(output, suites, count);
    for (const suite_t *suite = suites; suite < suites + count; suite++) {
        put(output, "<testsuite name=\"%s\"", suite->capture);
        put_counts(output, suite, 1);
        for (unsigned i = 0; i < suite->count; i++) {
            put_case(output, suite, &suite->results[i]);
        }
        put(output, "</testsuite>\n");
    }
    put(output, "</testsuites>\n");
}
