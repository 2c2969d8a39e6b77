/* mqredact: writes a copy of a capture that is safe to send.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include <string.h>

#include "common/plan_lines.h"
#include "copying.h"
#include "tools/support/options.h"
#include "tools/support/output.h"
#include "tools/support/terminal.h"

#define PREFERENCE "^(uat|[a-z][\\w-]*(\\.[\\w-]+)+):"
#define REPAIR "ibmmq.repair_tcp:TRUE"

static char **captures;
static char **o_values;
static char **kept_fields;
static char **decodings;
static char *program;
static char *key_log;
static gboolean renames;

static const GOptionEntry options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME_ARRAY, &o_values,
     "Write here; or, with PREFERENCE:VALUE, set a preference of tshark", "OUT"},
    {"names", 0, 0, G_OPTION_ARG_NONE, &renames,
     "Also give queues, channels, applications and addresses pseudonyms", NULL},
    {"keep", 0, 0, G_OPTION_ARG_STRING_ARRAY, &kept_fields, "Leave this field as it is", "FIELD"},
    {"decode-as", 'd', 0, G_OPTION_ARG_STRING_ARRAY, &decodings,
     "Decode As, such as tcp.port==5000,ibmmq", "RULE"},
    {"keylog", 0, 0, G_OPTION_ARG_FILENAME, &key_log, "Not used: TLS is never decrypted", "FILE"},
    {"tshark", 0, 0, G_OPTION_ARG_FILENAME, &program, "The tshark to run", "PROGRAM"},
    {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &captures, NULL, "CAPTURE -o OUT"},
    {NULL, 0, 0, 0, NULL, NULL, NULL},
};

static const usage_t usage = {
    "mqredact",
    options,
    "Writes a copy of a capture without its bodies, values, user ids and credentials.\n"
    "A byte of payload stays only if it is known to be safe.",
    "Exits with 0 if all is well, 1 if the capture is damaged or has no readable MQ\n"
    "traffic, and 2 if it wrote no copy.",
};

static bool is_preference(const char *value)
{
    return g_regex_match_simple(PREFERENCE, value, G_REGEX_RAW, 0);
}

static const char *output_path(void)
{
    const char *path = NULL;

    for (char **value = o_values; value && *value; value++) {
        path = is_preference(*value) ? path : *value;
    }
    return path;
}

static bool check_options(void)
{
    if (captures == NULL || captures[1] || output_path() == NULL) {
        return refuse("name one capture, and the copy with -o");
    }
    if (!g_file_test(*captures, G_FILE_TEST_IS_REGULAR)) {
        complain("%s: this is no file, and a pipe cannot be read three times", *captures);
        return false;
    }
    return !is_same_file(*captures, output_path()) || refuse("the output is the input");
}

/* The last two settings keep each segment where its packets are. */
static char **plan_arguments(void)
{
    GStrvBuilder *builder = g_strv_builder_new();
    GString *option = g_string_new(renames ? MQ_PLAN_OPTION "," MQ_PLAN_RENAME : MQ_PLAN_OPTION);

    /* tshark stops at the first preference that it lacks, and this one says why. */
    g_strv_builder_add_many(builder, "-o", REPAIR, NULL);
    for (char **field = kept_fields; field && *field; field++) {
        g_string_append_printf(option, ",%s%s", g_str_has_prefix(*field, "ibmmq.") ? "" : "ibmmq.",
                               *field);
    }
    for (char **value = o_values; value && *value; value++) {
        if (is_preference(*value)) {
            g_strv_builder_add_many(builder, "-o", *value, NULL);
        }
    }
    for (char **rule = decodings; rule && *rule; rule++) {
        g_strv_builder_add_many(builder, "-d", *rule, NULL);
    }
    g_strv_builder_add_many(builder, "-2", "-z", option->str, "-o", REPAIR, "-o",
                            "tcp.reassemble_out_of_order:FALSE", NULL);
    char **arguments = g_strv_builder_end(builder);

    g_strv_builder_unref(builder);
    g_string_free(option, TRUE);
    return arguments;
}

static int sum_up(const copying_t *copying, const char *name)
{
    complain("%s: %" G_GUINT64_FORMAT " packets", name, (guint64)copying->packets);
    fprintf(stderr, "Overwritten:%s\n",
            copying->overwritten->len ? copying->overwritten->str : " nothing");
    fprintf(stderr, "Blanked whole:%s\n",
            copying->blanked->len ? copying->blanked->str : " nothing");
    if (!renames) {
        fputs("Names and addresses are as they were; --names replaces them.\n", stderr);
    }
    if (copying->tshark.cause) {
        complain("warning: %s", copying->tshark.cause);
    } else if (!copying->has_mq) {
        complain("warning: there is no readable MQ traffic, so the copy has only headers");
    }
    return copying->tshark.cause || !copying->has_mq ? EXIT_BAD_INPUT : EXIT_SUCCESS;
}

int main(int argc G_GNUC_UNUSED, char **argv)
{
    static copying_t copying;
    output_t output;

    if (!start_program(&usage, argv) || !check_options() || !output_open(&output, output_path())) {
        return EXIT_CANNOT_RUN;
    }
    copying = (copying_t){.tshark = {program ? program : find_tshark(), *captures, NULL},
                          .plan_arguments = plan_arguments(),
                          .renames = renames,
                          .overwritten = g_string_new(NULL),
                          .blanked = g_string_new(NULL)};
    bool is_done =
        find_streams(&copying) && ask_the_plugin(&copying) && write_copy(&copying, output.file);

    clear_progress();
    if (!is_done) {
        complain("%s", copying.has_failed     ? "the folder for temporary files has no room"
                       : copying.tshark.cause ? copying.tshark.cause
                                              : "tshark did not read the capture to its end");
    }
    return output_close(&output, is_done ? "" : NULL) && is_done ? sum_up(&copying, output.name)
                                                                 : EXIT_CANNOT_RUN;
}
