/* Builds the tree of items from their level numbers.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "message/cobol/copybook.h"

#include <string.h>

#include "message/cobol/clauses.h"
#include "message/cobol/copy.h"
#include "message/cobol/layout.h"

#define MOST_ITEMS 10000
#define LONGEST_NAME 100

enum { LEVEL_RENAMES = 66, LEVEL_INDEPENDENT = 77, LEVEL_CONDITION = 88 };

typedef struct {
    mq_parser_t parser;
    mq_item_t *last_record;
    mq_item_t *last;
    int entries;
} builder_t;

static mq_item_t *add_item(builder_t *builder, mq_item_t *parent, int level, const char *name)
{
    mq_copybook_t *copybook = builder->parser.copybook;
    mq_item_t *item = wmem_new0(builder->parser.loader.pool, mq_item_t);
    mq_item_t **last = parent ? &parent->last_member : &builder->last_record;

    *item = (mq_item_t){.name = name,
                        .where = builder->parser.at[-1].where,
                        .level = level,
                        .number = (int)wmem_array_get_count(copybook->items),
                        .parent = parent};
    if (parent) {
        item->usage = parent->usage;
        item->sign_leads = parent->sign_leads;
        item->sign_is_separate = parent->sign_is_separate;
        item->is_synchronized = parent->is_synchronized;
    }
    *(*last ? &(*last)->next : parent ? &parent->first_member : &copybook->records) = item;
    *last = builder->last = item;
    copybook->record_count += parent == NULL;
    wmem_array_append_one(copybook->items, item);
    return item;
}

static mq_item_t *parent_for(builder_t *builder, int level)
{
    mq_item_t *parent = builder->last;

    if (level == 1) {
        return NULL;
    }
    while (parent && parent->level >= level) {
        parent = parent->parent;
    }
    return parent ? parent : add_item(builder, NULL, 1, NULL);
}

/* It may name any of the readings of the bytes before it. */
static bool check_redefines(mq_parser_t *parser, const mq_item_t *item)
{
    bool found = false;

    for (const mq_item_t *other = item->parent->first_member; other != item; other = other->next) {
        found = (found && other->redefines) ||
                (other->name && mq_is_word(parser->redefined, other->name));
    }
    return found || mq_refuse(&parser->loader, item->where,
                              "REDEFINES %s: that is not the item before it at its level",
                              parser->redefined->text);
}

static bool read_item(builder_t *builder, int level, const char *name)
{
    mq_parser_t *parser = &builder->parser;
    mq_item_t *item = add_item(builder, parent_for(builder, level), level, name);

    if (item->parent && item->parent->picture.category != MQ_PICTURE_NONE) {
        return mq_refuse(&parser->loader, item->where, "%s is below %s, which has a picture",
                         mq_item_name(item), mq_item_name(item->parent));
    }
    if (!mq_read_clauses(parser, item)) {
        return false;
    }
    /* Every record starts at the first byte of the data, so REDEFINES on a record adds nothing. */
    item->redefines &= item->parent != NULL;
    return !item->redefines || check_redefines(parser, item);
}

static bool read_name(mq_parser_t *parser, const char **name)
{
    const mq_cobol_word_t *word = parser->at;

    *name = NULL;
    if (word->kind != MQ_COBOL_WORD || mq_starts_clause(word) ||
        mq_skip_word(&parser->at, "FILLER")) {
        return true;
    }
    *name = parser->at++->text;
    return (strlen(*name) <= LONGEST_NAME && strpbrk(*name, G_CSET_A_2_Z G_CSET_a_2_z)) ||
           mq_refuse(&parser->loader, word->where, "\"%s\" is no name", *name);
}

static bool read_entry(builder_t *builder)
{
    mq_parser_t *parser = &builder->parser;
    const mq_cobol_word_t *first = parser->at++;
    int level = mq_word_as_count(first);
    const char *name;

    if (++builder->entries > MOST_ITEMS) {
        return mq_refuse(&parser->loader, first->where, "more than %d entries", MOST_ITEMS);
    }
    if (level < 1 || (level > MQ_DEEPEST_LEVEL && level != LEVEL_RENAMES &&
                      level != LEVEL_INDEPENDENT && level != LEVEL_CONDITION)) {
        return mq_refuse(&parser->loader, first->where, "expected a level number, but found \"%s\"",
                         first->text);
    }
    if (!read_name(parser, &name)) {
        return false;
    }
    if (level == LEVEL_CONDITION) {
        return builder->last ? mq_read_condition(parser, builder->last, name ? name : "FILLER")
                             : mq_refuse(&parser->loader, first->where, "level 88 has no item");
    }
    while (level == LEVEL_RENAMES && parser->at->kind != MQ_COBOL_PERIOD) {
        parser->at++;
    }
    return level == LEVEL_RENAMES ||
           read_item(builder, level == LEVEL_INDEPENDENT ? 1 : level, name);
}

/* DCLGEN writes the declaration of its table before the record. */
static bool skip_sql(mq_parser_t *parser)
{
    while (mq_is_word(parser->at, "EXEC")) {
        mq_where_t where = parser->at->where;

        for (; !mq_is_word(parser->at, "END-EXEC"); parser->at++) {
            if (parser->at->kind == MQ_COBOL_END) {
                return mq_refuse(&parser->loader, where, "EXEC has no END-EXEC");
            }
        }
        parser->at += 1 + (parser->at[1].kind == MQ_COBOL_PERIOD);
    }
    return true;
}

static void read_entries(builder_t *builder)
{
    mq_parser_t *parser = &builder->parser;

    while (skip_sql(parser) && parser->at->kind != MQ_COBOL_END && read_entry(builder)) {
        if (parser->at->kind != MQ_COBOL_PERIOD) {
            mq_refuse(&parser->loader, parser->at->where, "expected a period, but found \"%s\"",
                      parser->at->text);
            return;
        }
        parser->at++;
    }
}

mq_copybook_t *mq_read_copybook(wmem_allocator_t *pool, const char *path)
{
    mq_copybook_t *copybook = wmem_new0(pool, mq_copybook_t);
    builder_t builder = {.parser = {.loader = {pool, NULL}, .copybook = copybook}};
    mq_loader_t *loader = &builder.parser.loader;

    copybook->path = wmem_strdup(pool, path);
    copybook->items = wmem_array_new(pool, sizeof(mq_item_t *));
    builder.parser.at = mq_read_words_with_copies(loader, copybook->path);
    if (builder.parser.at) {
        read_entries(&builder);
    }
    if (copybook->records == NULL) {
        mq_refuse(loader, (mq_where_t){copybook->path, 0}, "it describes no record");
    }
    if (loader->error || !mq_lay_out(loader, copybook)) {
        copybook->error = loader->error;
        copybook->records = NULL;
        copybook->items = wmem_array_new(pool, sizeof(mq_item_t *));
    }
    return copybook;
}
