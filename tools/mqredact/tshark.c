/* Starts tshark, and keeps what it complains of.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "tshark.h"

#include <string.h>

#include "tools/support/pcap_format.h"

#define LONGEST_LINE 1024

/* Without its usual warning to root. */
static char *cause_in(FILE *errors)
{
    GString *cause = g_string_new(NULL);
    char line[LONGEST_LINE];

    rewind(errors);
    while (cause->len < LONGEST_LINE && fgets(line, sizeof line, errors)) {
        if (*g_strstrip(line) && !strstr(line, "Running as user")) {
            g_string_append_printf(
                cause, "%s%s", cause->len ? " " : "",
                line + (g_str_has_prefix(line, "tshark: ") ? strlen("tshark: ") : 0));
        }
    }
    if (strstr(cause->str, "ibmmq.repair_tcp") || strstr(cause->str, "-z argument \"ibmmq")) {
        g_string_assign(cause, "tshark has not loaded the ibmmq plugin; as root it loads only "
                               "plugins that are installed system-wide");
    }
    return g_string_free(cause->len ? cause : g_string_assign(cause, "tshark failed"), FALSE);
}

bool run_tshark(tshark_t *tshark, const char *const *arguments, output_reader_t read, void *context)
{
    GStrvBuilder *builder = g_strv_builder_new();
    FILE *errors = open_scratch_file();
    bool is_read = false;
    child_t child;

    g_strv_builder_add_many(builder, tshark->program, "-n", "-q", "-r", tshark->capture, NULL);
    g_strv_builder_addv(builder, (const char **)arguments);
    char **argv = g_strv_builder_end(builder);

    g_clear_pointer(&tshark->cause, g_free);
    if (errors == NULL || !start_child(&child, (const char *const *)argv, errors)) {
        tshark->cause = g_strdup_printf("cannot run %s", tshark->program);
    } else {
        is_read = read(context, child.output);
        tshark->cause = end_child(&child) ? NULL : cause_in(errors);
    }
    g_clear_pointer(&errors, fclose);
    g_strfreev(argv);
    g_strv_builder_unref(builder);
    return is_read;
}

static const char *format_of(const char *path)
{
    FILE *file = open_file(path, "rb");
    uint32_t magic = 0;

    if (file && fread(&magic, sizeof magic, 1, file) != 1) {
        magic = 0;
    }
    g_clear_pointer(&file, fclose);
    if (magic == PCAP_MAGIC || magic == GUINT32_SWAP_LE_BE(PCAP_MAGIC)) {
        return "pcap";
    }
    return magic == PCAP_NANOSECOND_MAGIC || magic == GUINT32_SWAP_LE_BE(PCAP_NANOSECOND_MAGIC)
               ? "nsecpcap"
               : "pcapng";
}

bool run_tshark_for_frames(tshark_t *tshark, output_reader_t read, void *context)
{
    return run_tshark(tshark, (const char *[]){"-F", format_of(tshark->capture), "-w", "-", NULL},
                      read, context);
}
