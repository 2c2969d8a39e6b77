/* The input is a copybook, a NUL, and a record. The copybook may copy itself, as SELF.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "harness.h"

#include <string.h>

#include <glib/gstdio.h>

#include "compat.h"

#include <epan/prefs.h>
#include <epan/uat-int.h>

static char *path;

static void remove_files(void)
{
    char *folder = g_path_get_dirname(path);

    g_remove(path);
    g_rmdir(folder);
}

static uat_t *set_up(void)
{
    char *row;
    char *error;

    path = g_build_filename(g_dir_make_tmp(NULL, NULL), "self.cpy", NULL);
    atexit(remove_files);
    fuzz_pdu("data", (const uint8_t *)"", 0);
    row = g_strdup_printf("uat:ibmmq_copybooks:\"\",\"\",\"%s\"", path);
    g_assert_true(prefs_set_pref(row, &error) == PREFS_SET_OK);
    return uat_get_table_by_name("IBM MQ copybooks");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static uat_t *table;
    const uint8_t *nul = size > 0 ? memchr(data, 0, size) : NULL;
    size_t length = nul ? (size_t)(nul - data) + 1 : size;

    table = table ? table : set_up();
    g_file_set_contents_full(path, size ? (const char *)data : "", (gssize)(length - (nul != NULL)),
                             G_FILE_SET_CONTENTS_NONE, S_IRUSR | S_IWUSR, NULL);
    table->post_update_cb();
    proto_free_deregistered_fields();
    /* The header of mq2pcap for bare data, which is all zeros after its flags. */
    static const uint8_t header[140] = "MQ2P\0\0\0\1\0\0\0\x8C\0\0\0\3";
    GByteArray *record = g_byte_array_append(g_byte_array_new(), header, sizeof header);

    g_byte_array_append(record, data + length, (guint)(size - length));
    fuzz_pdu("ibmmq.file", record->data, record->len);
    g_byte_array_unref(record);
    return 0;
}
