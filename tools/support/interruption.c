/* Keeps the lists of children and of temporary files. The signal arrives in a thread of its own.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "tools/support/interruption.h"

#include <stdlib.h>

#include <glib/gstdio.h>

#include "tools/support/terminal.h"

#define OWNER_ONLY 0600

static GMutex lock;
static GSList *children;
static GSList *temporaries;
static void (*diversion)(void);

/* The lock stays taken, so that no other thread can start anything new. */
void clean_up_before_exit(void)
{
    g_mutex_lock(&lock);
    for (const GSList *each = children; each; each = each->next) {
        kill_child(each->data);
    }
    for (const GSList *each = temporaries; each; each = each->next) {
        g_remove(each->data);
    }
}

void divert_interruption(void (*handle)(void))
{
    g_mutex_lock(&lock);
    diversion = handle;
    g_mutex_unlock(&lock);
}

static void interrupt(void)
{
    g_mutex_lock(&lock);
    void (*handle)(void) = diversion;

    diversion = NULL;
    g_mutex_unlock(&lock);
    if (handle) {
        handle();
        return;
    }
    clean_up_before_exit();
    complain("interrupted");
    _Exit(EXIT_CANNOT_RUN);
}

void watch_for_interruption(void)
{
    on_interruption(interrupt);
}

bool start_watched_child(child_t *child, const char *const *argv, FILE *errors, GError **error)
{
    g_mutex_lock(&lock);
    bool started = start_child(child, argv, errors, error);

    children = started ? g_slist_prepend(children, child) : children;
    g_mutex_unlock(&lock);
    return started;
}

bool end_watched_child(child_t *child)
{
    bool succeeded = end_child(child);

    g_mutex_lock(&lock);
    children = g_slist_remove(children, child);
    g_mutex_unlock(&lock);
    return succeeded;
}

FILE *create_temporary(const char *path, int permissions)
{
    g_mutex_lock(&lock);
    FILE *file = create_file(path, permissions);

    temporaries = file ? g_slist_prepend(temporaries, g_strdup(path)) : temporaries;
    g_mutex_unlock(&lock);
    return file;
}

/* tmpfile() would ignore TMPDIR, and a large capture may not fit into /tmp. */
FILE *open_scratch_file(char **path)
{
    char *name =
        g_strdup_printf("%s" G_DIR_SEPARATOR_S "ibmmq-%08x", g_get_tmp_dir(), g_random_int());
    FILE *file = create_temporary(name, OWNER_ONLY);
    char *lasting = file ? drop_name(file, name) : NULL;

    if (path) {
        *path = g_steal_pointer(&lasting);
    }
    g_free(lasting);
    g_free(name);
    return file;
}
