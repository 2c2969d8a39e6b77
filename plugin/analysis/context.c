/* Interns contexts and their names, so that a million puts to one queue share one.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "analysis/context.h"

#include <string.h>

#include "tree/maps.h"

/* Interned names are equal if their addresses are. This leaves out the padding. */
#define COMPARED_SIZE (offsetof(mq_context_t, conversation) + sizeof(uint32_t))

#define GOLDEN_RATIO UINT64_C(0x9E3779B97F4A7C15)

static wmem_map_t *names;
static wmem_map_t *numbers;
static wmem_array_t *contexts;
static uint32_t conversations;

/* A capture cannot choose addresses, so a plain mixing will do. */
static unsigned hash_context(const void *context)
{
    uint32_t words[COMPARED_SIZE / sizeof(uint32_t)];
    uint64_t hash = 0;

    memcpy(words, context, sizeof words);
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        hash = (hash + words[i]) * GOLDEN_RATIO;
    }
    return (unsigned)(hash >> 32);
}

static gboolean same_context(const void *left, const void *right)
{
    return memcmp(left, right, COMPARED_SIZE) == 0;
}

static uint32_t intern_context(const mq_context_t *context)
{
    void *number;

    if (!wmem_map_lookup_extended(numbers, context, NULL, &number)) {
        void *kept = wmem_memdup(wmem_file_scope(), context, sizeof *context);

        number = GUINT_TO_POINTER(wmem_array_get_count(contexts));
        wmem_array_append_one(contexts, kept);
        wmem_map_insert(numbers, kept, number);
    }
    return GPOINTER_TO_UINT(number);
}

void mq_reset_contexts(void)
{
    names = mq_new_name_map();
    numbers = wmem_map_new(wmem_file_scope(), hash_context, same_context);
    contexts = wmem_array_new(wmem_file_scope(), sizeof(void *));
    intern_context(&(mq_context_t){0});
    conversations = 0;
}

uint32_t mq_new_conversation(void)
{
    return ++conversations;
}

const mq_context_t *mq_context(uint32_t number)
{
    return *(const mq_context_t **)wmem_array_index(contexts, number);
}

static void change(const char **slot, const char *name)
{
    if (name == NULL || *name == '\0') {
        return;
    }
    *slot = wmem_map_lookup(names, name);
    if (*slot == NULL) {
        char *kept = wmem_strdup(wmem_file_scope(), name);

        wmem_map_insert(names, kept, kept);
        *slot = kept;
    }
}

uint32_t mq_context_with(uint32_t number, mq_context_t changes)
{
    mq_context_t context = *mq_context(number);

    change(&context.qmgr, changes.qmgr);
    change(&context.channel, changes.channel);
    change(&context.appl, changes.appl);
    change(&context.user, changes.user);
    change(&context.queue, changes.queue);
    change(&context.topic, changes.topic);
    change(&context.destinations, changes.destinations);
    change(&context.client, changes.client);
    context.conversation = changes.conversation ? changes.conversation : context.conversation;
    return intern_context(&context);
}

const char **mq_objects_of(wmem_allocator_t *pool, const mq_context_t *context)
{
    if (context->destinations == NULL) {
        return wmem_memdup(pool, (const char *[]){mq_object_of(context), NULL}, 2 * sizeof(char *));
    }
    const char **queues = (const char **)wmem_strsplit(pool, context->destinations, "\n", 0);
    const char **kept = queues;

    for (const char **queue = queues; *queue; queue++) {
        *kept = *queue;
        kept += **queue != '\0';
    }
    *kept = NULL;
    return queues;
}
