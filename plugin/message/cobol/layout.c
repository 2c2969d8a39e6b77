/* Sizes, slack bytes and keys.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "message/cobol/layout.h"

#include "text/conversion.h"

#define MOST_BINARY_DIGITS 18

static int binary_size(int digits)
{
    return digits <= 4 ? 2 : digits <= 9 ? 4 : 8;
}

static const char *what_is_wrong(const mq_item_t *item)
{
    const mq_picture_t *picture = &item->picture;

    if (item->usage >= MQ_USAGE_ADDRESS) {
        return picture->category != MQ_PICTURE_NONE ? "has a usage that takes no picture" : NULL;
    }
    if (picture->category == MQ_PICTURE_NONE) {
        return "has neither a picture nor items below it";
    }
    if (item->usage >= MQ_USAGE_PACKED && picture->category != MQ_PICTURE_NUMBER) {
        return "is packed or binary, but its picture is no plain number";
    }
    return item->usage == MQ_USAGE_BINARY && picture->digits > MOST_BINARY_DIGITS
               ? "is binary, but has more than 18 digits"
               : NULL;
}

static int elementary_size(mq_item_t *item)
{
    const mq_picture_t *picture = &item->picture;

    item->usage = picture->wide == 'N' ? MQ_USAGE_NATIONAL : item->usage;
    item->sign_is_separate &= picture->category == MQ_PICTURE_NUMBER && picture->is_signed;
    switch (item->usage) {
    case MQ_USAGE_PACKED:
        return picture->digits / 2 + 1;
    case MQ_USAGE_BINARY:
        return binary_size(picture->digits);
    case MQ_USAGE_ADDRESS:
        return item->is_procedure_pointer ? sizeof(int64_t) : sizeof(int32_t);
    case MQ_USAGE_FLOAT:
        return sizeof(float);
    case MQ_USAGE_DOUBLE:
        return sizeof(double);
    default:
        return (picture->positions + item->sign_is_separate) *
               (picture->wide == 'U' ? (item->counts_bytes ? 1 : MQ_LONGEST_UTF8)
                : item->usage == MQ_USAGE_NATIONAL || picture->wide ? 2
                                                                    : 1);
    }
}

/* IBM's compiler aligns only COMP-2 on 8 bytes. */
static int boundary_of(const mq_item_t *item)
{
    return item->usage == MQ_USAGE_DOUBLE ? item->size : MIN(item->size, (int)sizeof(int32_t));
}

/* The slack bytes for a group's first item lie before the group. */
static int alignment_of(const mq_item_t *item)
{
    while (mq_is_group(item)) {
        item = item->first_member;
    }
    return item->is_synchronized && item->usage >= MQ_USAGE_BINARY ? boundary_of(item) : 1;
}

static int slack_for(int64_t offset, int alignment)
{
    return (int)((alignment - offset % alignment) % alignment);
}

/* Returns the largest alignment within the group, or 0 after an error. */
/* NOLINTNEXTLINE(misc-no-recursion): bounded by MQ_DEEPEST_LEVEL */
static int place_members(mq_loader_t *loader, mq_item_t *group, int64_t offset)
{
    int64_t start = offset;
    int64_t end = offset;
    int largest = 1;

    for (mq_item_t *item = group->first_member; item; item = item->next) {
        item->slack_before = item->redefines ? 0 : slack_for(end, alignment_of(item));
        start = item->redefines ? start : end + item->slack_before;
        int alignment = mq_is_group(item) ? place_members(loader, item, start) : alignment_of(item);

        end = MAX(end, start + (int64_t)item->size * MAX(item->occurs, 1));
        if (alignment == 0 || end > MQ_LARGEST_RECORD) {
            return mq_refuse(loader, item->where, "with %s, the record has more than %d bytes",
                             mq_item_name(item), MQ_LARGEST_RECORD);
        }
        largest = MAX(largest, alignment);
        group->varies |= item->varies || item->counter;
    }
    group->slack_after = group->occurs ? slack_for(end - offset, largest) : 0;
    group->size = (int)(end - offset) + group->slack_after;
    return largest;
}

/* Whether its members count as those of its parent, as it has no name to hold them under. */
static bool is_transparent(const mq_item_t *item)
{
    return item->name == NULL && item->occurs == 0;
}

static void find_key(wmem_allocator_t *pool, wmem_map_t *taken, mq_item_t *item)
{
    const mq_item_t *holder = item->parent;

    while (holder && holder->parent && is_transparent(holder)) {
        holder = holder->parent;
    }
    char *place =
        wmem_strdup_printf(pool, "%d %s", holder ? holder->number : -1, mq_item_name(item));
    int count = GPOINTER_TO_INT(wmem_map_lookup(taken, place)) + 1;

    wmem_map_insert(taken, place, GINT_TO_POINTER(count));
    item->key = count == 1 ? mq_item_name(item)
                           : wmem_strdup_printf(pool, "%s (%d)", mq_item_name(item), count);
}

bool mq_lay_out(mq_loader_t *loader, mq_copybook_t *copybook)
{
    wmem_map_t *taken = wmem_map_new(loader->pool, wmem_str_hash, g_str_equal);
    mq_item_t *item;

    for (unsigned number = 0; (item = mq_item_numbered(copybook, number)) != NULL; number++) {
        const char *wrong = mq_is_group(item) ? NULL : what_is_wrong(item);

        if (wrong) {
            return mq_refuse(loader, item->where, "%s %s", mq_item_name(item), wrong);
        }
        item->size = mq_is_group(item) ? 0 : elementary_size(item);
        if (item->name || item->parent == NULL || (item->occurs && mq_is_group(item))) {
            find_key(loader->pool, taken, item);
        }
    }
    for (item = copybook->records; item; item = item->next) {
        if (mq_is_group(item) && place_members(loader, item, 0) == 0) {
            return false;
        }
    }
    return true;
}
