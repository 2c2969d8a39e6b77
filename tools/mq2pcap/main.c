/* mq2pcap: turns files of IBM MQ messages into a capture for the ibmmq plugin.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include <errno.h>
#include <string.h>

#include "capture.h"
#include "java_trace.h"
#include "readers.h"
#include "spellings.h"
#include "tools/support/options.h"
#include "tools/support/output.h"
#include "tools/support/terminal.h"

static job_t job;
static char *output_path;
static char **inputs;

static const GOptionEntry options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output_path, "Write here, not to standard output",
     "OUT"},
    {"format", 0, 0, G_OPTION_ARG_STRING, &job.format,
     "The Format of data with no MQMD, such as MQSTR; '' for none", "NAME"},
    {"encoding", 0, 0, G_OPTION_ARG_INT, &job.encoding,
     "Its Encoding: 273 is big-endian, 546 little-endian", "N"},
    {"ccsid", 0, 0, G_OPTION_ARG_INT, &job.ccsid, "Its CCSID, such as 1208 or 500", "N"},
    {"as", 0, 0, G_OPTION_ARG_STRING, &job.spelling,
     "Read text as hex, two-row-hex, array, string, base64 or raw", "SPELLING"},
    {"delimiter", 0, 0, G_OPTION_ARG_FILENAME, &job.delimiter,
     "What RFHUtil put between messages (" DEFAULT_DELIMITER ")", "TEXT"},
    {"property-delimiter", 0, 0, G_OPTION_ARG_FILENAME, &job.property_delimiter,
     "What it put after properties (" DEFAULT_PROPERTY_DELIMITER ")", "TEXT"},
    {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &inputs, NULL, "INPUT..."},
    {NULL, 0, 0, 0, NULL, NULL, NULL},
};

static const usage_t usage = {
    "mq2pcap",
    options,
    "Turns files of IBM MQ messages into a capture for Wireshark's ibmmq plugin.\n"
    "It knows the output of dmpmqmsg, qload, amqsbcg and RFHUtil, Java and JMS traces,\n"
    "hex dumps, and bare message data. With no INPUT, or -, it reads standard input.",
    "Example:\n  mq2pcap dlq.txt | tshark -r - -V\n\n"
    "Exits with 0 if all was read, 1 if some input was bad, 2 if it could not run.",
};

static bool check_options(void)
{
    job.delimiter = job.delimiter ? job.delimiter : DEFAULT_DELIMITER;
    job.property_delimiter =
        job.property_delimiter ? job.property_delimiter : DEFAULT_PROPERTY_DELIMITER;
    if (job.format && strlen(job.format) > MQ_FORMAT_SIZE) {
        return refuse("a Format has eight characters at most");
    }
    if (job.spelling && !is_spelling(job.spelling)) {
        return refuse("--as takes hex, two-row-hex, array, string, base64 or raw");
    }
    if (job.encoding < 0 || job.ccsid < 0) {
        return refuse("an Encoding or a CCSID cannot be negative");
    }
    if (*job.delimiter == '\0' || *job.property_delimiter == '\0') {
        return refuse("a delimiter cannot be empty");
    }
    for (char **input = inputs; input && output_path && *input; input++) {
        if (is_same_file(*input, output_path)) {
            return refuse("the output is one of the inputs");
        }
    }
    return inputs || !is_terminal(stdin) || refuse("name an input, or pipe one in");
}

static void convert(const char *path)
{
    bool standard = strcmp(path, "-") == 0;
    FILE *file = standard ? stdin : open_file(path, "rb");

    job.input_name = standard ? "standard input" : path;
    if (file == NULL) {
        job_error(&job, 0, "%s", g_strerror(errno));
        return;
    }
    unsigned results = job_results(&job);

    read_file(&job, file);
    if (job_results(&job) == results) {
        job_warning(&job, 0, "the dump holds no messages");
    }
    if (!standard) {
        fclose(file);
    }
}

static int64_t start_time_of(const char *path)
{
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? open_file(path, "rb") : NULL;
    job_t quiet = {.is_quiet = true};
    int64_t time = file ? java_trace_start(&quiet, file) : 0;

    if (file) {
        fclose(file);
    }
    return time;
}

typedef struct {
    char *path;
    int64_t start;
} trace_file_t;

static int compare_starts(const void *left, const void *right)
{
    int64_t difference = ((const trace_file_t *)left)->start - ((const trace_file_t *)right)->start;

    return (difference > 0) - (difference < 0);
}

/* The names of rotated traces count backwards, so their times give the order. */
static void sort_traces(char **paths)
{
    GArray *traces = g_array_new(FALSE, FALSE, sizeof(trace_file_t));
    bool all_are_traces = g_strv_length(paths) > 1;

    for (char **path = paths; *path && all_are_traces; path++) {
        trace_file_t trace = {*path, start_time_of(*path)};

        all_are_traces = trace.start != 0;
        g_array_append_val(traces, trace);
    }
    g_array_sort(traces, compare_starts);
    for (guint i = 0; all_are_traces && i < traces->len; i++) {
        paths[i] = g_array_index(traces, trace_file_t, i).path;
    }
    g_array_unref(traces);
}

/* A failed run replaces no file: what it read goes beside it. */
static bool commit(output_t *output)
{
    bool is_beside = job.errors > 0 && job.messages > 0 && output->replaces;

    if (is_beside) {
        complain("%s: warning: left as it was; the messages that could be read are in %s.partial",
                 output->name, output->path);
    }
    return output_close(output, is_beside                             ? ".partial"
                                : job.messages > 0 || job.errors == 0 ? ""
                                                                      : NULL);
}

int main(int argc G_GNUC_UNUSED, char **argv)
{
    output_t output;

    mq_places_init();
    if (!start_program(&usage, argv) || !check_options() || !output_open(&output, output_path)) {
        return EXIT_CANNOT_RUN;
    }
    capture_start(&job, output.file);
    if (inputs) {
        sort_traces(inputs);
    }
    for (char **input = inputs ? inputs : (char *[]){"-", NULL}; *input; input++) {
        convert(*input);
    }
    clear_progress();
    capture_end(&job);
    if (!commit(&output)) {
        return EXIT_CANNOT_RUN;
    }
    return job.errors > 0 ? EXIT_BAD_INPUT : EXIT_SUCCESS;
}
