/* mqreport: says what happened in captures, and what is wrong. The plugin writes the report.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <string.h>

#include "tools/captures/record.h"
#include "tools/captures/tshark.h"
#include "tools/support/terminal.h"

#define USUAL_WIDTH 100

static const arguments_t *given;
static gboolean wants_json;
static char *page_path;
static char *filter;

typedef struct {
    char *json; /* the two lines of -z ibmmq,views */
    char *line;
    record_t views;
    char *error;
} report_t;

static void take_line(void *context, char *line)
{
    report_t *report = context;

    if (g_str_has_prefix(line, "{\"capture\":")) {
        g_free(report->json);
        report->json = g_strconcat(line, "\n", NULL);
    } else if (g_str_has_prefix(line, "{\"has_traffic\":")) {
        g_free(report->line);
        g_free(report->views.token);
        report->views = parse_record(report->line = g_strdup(line));
    }
}

static char *views_option(const source_t *source)
{
    int columns = (int)g_ascii_strtoll(g_getenv("COLUMNS") ? g_getenv("COLUMNS") : "", NULL, 10);
    int width = columns > 0 ? columns : terminal_width();
    GString *option = g_string_new(NULL);
    char *name = g_utf8_make_valid(source->name, -1);

    g_string_printf(option, "-zibmmq,views,%d,", width > 0 ? width : USUAL_WIDTH);
    g_string_append_c(g_string_append_uri_escaped(option, name, NULL, FALSE), ',');
    g_string_append_uri_escaped(option, source->ending ? source->ending : "", NULL, FALSE);
    g_string_append_printf(option, ",%s", filter ? filter : "");
    g_free(name);
    return g_string_free(option, FALSE);
}

static void make_report(const char *name, void *result)
{
    report_t *report = result;
    source_t source;

    if (source_open(&source, name)) {
        char *option = views_option(&source);

        source.error =
            run_tshark(given, &source, (const char *[]){option, NULL}, take_line, report);
        g_free(option);
    }
    report->error = g_strdup(source.error || number_in(report->views, "has_traffic") ? source.error
                             : filter ? "no MQ traffic matches the filter"
                                      : NO_TRAFFIC);
    source_close(&source);
}

/* Returns whether there was anything to write. */
static bool write_reports(const report_t *reports, output_t *text, output_t *page)
{
    bool has_written = false;

    for (const report_t *report = reports; given->inputs[report - reports]; report++) {
        if (report->error) {
            continue;
        }
        output_print(text, has_written && !wants_json ? "\n" : "");
        output_print(text, wants_json ? report->json : text_in(report->views, "text"));
        if (page_path) {
            output_print(page, has_written ? "" : text_in(report->views, "page_start"));
            output_print(page, text_in(report->views, "page"));
        }
        has_written = true;
    }
    return has_written;
}

static int run(const arguments_t *arguments)
{
    output_t text;
    output_t page;
    int status = EXIT_SUCCESS;

    given = arguments;
    if (!check_filter(filter) || !output_open_text(&text, arguments->output, false) ||
        (page_path && !output_open_text(&page, page_path, false))) {
        return EXIT_CANNOT_RUN;
    }
    text.may_be_closed = true;
    const report_t *reports = for_each_input(arguments->inputs, sizeof *reports, make_report);

    if (write_reports(reports, &text, &page) &&
        !(output_commit(&text, true) && (!page_path || output_commit(&page, true)))) {
        status = EXIT_CANNOT_RUN;
    }
    for (size_t i = 0; arguments->inputs[i]; i++) {
        if (reports[i].error) {
            complain("%s: %s", arguments->inputs[i], reports[i].error);
        }
        status = MAX(status, reports[i].error ? EXIT_CANNOT_RUN
                                              : (int)number_in(reports[i].views, "has_trouble"));
    }
    return status;
}

const command_t mqreport_command = {
    "mqreport",
    "CAPTURE... [-- TSHARK OPTIONS]",
    "Says what happened in captures of IBM MQ traffic, or in message files.",
    "Exits with 0 if all is well, 1 if it reports something wrong, and 2 if it could not read.",
    (const GOptionEntry[]){
        TEXT_OPTION("filter", 'Y', &filter, "FILTER", "Report on the traffic that matches"),
        FLAG_OPTION("json", &wants_json, "Print a line of JSON for each capture"),
        TEXT_OPTION("html", 0, &page_path, "FILE", "Also write a page with charts"),
        G_OPTION_ENTRY_NULL,
    },
    .runs_tshark = true,
    .passes_on = true,
    .only_reports = true,
    .run = run,
};
