/* Asks tshark for its release, its plugins and its folders.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "tools/captures/installation.h"

#include <string.h>

#include "tools/support/interruption.h"

/* What tshark prints for one or two arguments, for g_free; NULL if it cannot be run. */
static char *answer_of(const char *tshark, const char *option, const char *value)
{
    FILE *errors = open_scratch_file(NULL);
    GString *answer = NULL;
    child_t child = {0};

    if (errors &&
        start_watched_child(&child, (const char *[]){tshark, option, value, NULL}, errors, NULL)) {
        answer = g_string_new(NULL);
        for (int byte; (byte = getc(child.output)) != EOF;) {
            g_string_append_c(answer, (char)byte);
        }
        end_watched_child(&child);
    }
    g_clear_pointer(&errors, fclose);
    return answer ? g_string_free(answer, FALSE) : NULL;
}

/* The first group of the pattern in that answer, for g_free; NULL if there is none. */
static char *ask(const char *tshark, const char *option, const char *value, const char *pattern)
{
    char *answer = answer_of(tshark, option, value);
    char **parts =
        g_regex_split_simple(pattern, answer ? answer : "", G_REGEX_RAW | G_REGEX_MULTILINE, 0);
    char *found = parts[0] ? g_strdup(parts[1]) : NULL;

    g_strfreev(parts);
    g_free(answer);
    return found;
}

static bool has_plugin(const char *folder)
{
    char *path = g_build_filename(folder, "epan", "ibmmq." G_MODULE_SUFFIX, NULL);
    bool is_there = g_file_test(path, G_FILE_TEST_EXISTS);

    g_free(path);
    return is_there;
}

static void explain_absence(const char *tshark, const char *version)
{
    char *own = ask(tshark, "-G", "folders", "^Personal Plugins:\\s*([^\r\n]+)");
    char *shared = ask(tshark, "-G", "folders", "^Global Plugins:\\s*([^\r\n]+)");

    fputs("The plugin is not loaded: ", stdout);
    if (!g_str_has_prefix(version, MQ_WIRESHARK_RELEASE ".")) {
        puts("this ibmmq was built for Wireshark " MQ_WIRESHARK_RELEASE
             ", and a plugin loads only into its own release. Build it again.");
    } else if (shared && has_plugin(shared)) {
        puts("it is installed, but tshark refuses it. tshark -G plugins prints the reason.");
    } else if (own && has_plugin(own)) {
        puts("it is installed only for this user. Run as root, tshark ignores that folder; "
             "otherwise tshark -G plugins prints the reason.");
    } else {
        puts("it is not installed for this tshark.");
    }
    if (own && shared) {
        printf("It belongs in %s" G_DIR_SEPARATOR_S "epan, or for this user alone in "
               "%s" G_DIR_SEPARATOR_S "epan\n",
               shared, own);
    }
    g_free(own);
    g_free(shared);
}

void describe_installation(const arguments_t *arguments)
{
    char *tshark = arguments->tshark ? g_strdup(arguments->tshark) : find_tshark();
    char *path = g_find_program_in_path(tshark);
    char *version = ask(tshark, "--version", NULL, "^TShark \\D*(\\d+\\.\\d+\\.\\w+)");
    char *plugin = version ? ask(tshark, "-G", "plugins", "^ibmmq\\..*\t([^\t\r\n]+)") : NULL;

    if (version == NULL) {
        printf("No tshark was found as %s. Install it, or name it with --tshark.\n", tshark);
    } else {
        printf("tshark %s, at %s\n", version, path ? path : tshark);
    }
    if (plugin) {
        printf("The plugin is loaded from %s\n", plugin);
    } else if (version) {
        explain_absence(tshark, version);
    }
    g_free(plugin);
    g_free(version);
    g_free(path);
    g_free(tshark);
}
