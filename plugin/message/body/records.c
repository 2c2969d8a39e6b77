/* Chooses among the records of a copybook.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "message/body/records.h"

#include "message/body/copybooks.h"
#include "message/cobol/record_tree.h"
#include "tree/expert.h"
#include "tree/label.h"

#define SHORTEST_TELLING_PACKED 3

/* A dead letter is still the record of the queue that it was meant for. */
static const mq_copybook_t *copybook_of(const mq_message_t *message, const char *program)
{
    const mq_copybook_t *copybook = mq_copybook_for(mq_queue_of(message), program);

    return copybook == NULL && message->dead_letter
               ? mq_copybook_for(mq_text(message->dead_letter, MQDLH_DestQName), program)
               : copybook;
}

static int64_t misfit_of(const mq_record_t *record)
{
    return mq_has_right_length(record) ? 0 : ABS(record->length - mq_left(record->data));
}

/* As strcmp, with the better fit first: by length, by invalid items, and by conditions. */
static int compare_fit(const mq_record_t *left, const mq_record_t *right)
{
    if (mq_has_right_length(left) != mq_has_right_length(right)) {
        return mq_has_right_length(left) ? -1 : 1;
    }
    if (left->flaws != right->flaws) {
        return left->flaws - right->flaws;
    }
    if (left->conditions != right->conditions) {
        return right->conditions - left->conditions;
    }
    return (misfit_of(left) > misfit_of(right)) - (misfit_of(left) < misfit_of(right));
}

static mq_record_t best_place(const mq_message_t *message, const mq_copybook_t *copybook,
                              const mq_item_t *root, const mq_span_t *places, int count)
{
    int most = MQ_MOST_RECORD_ITEMS - places->pdu->counts[MQ_LIMIT_ITEMS];
    mq_record_t best = {0};

    /* All the records of a copybook share what one message may cost. */
    most /= copybook->record_count;
    for (int i = 0; i < count; i++) {
        mq_record_t record =
            mq_read_record(copybook, root, places[i], message->next.encoding, most);

        best = i == 0 || compare_fit(&record, &best) < 0 ? record : best;
    }
    return best;
}

void mq_dissect_record(mq_message_t *message, const char *program, const mq_span_t *places,
                       int count)
{
    const mq_copybook_t *copybook = copybook_of(message, program);
    mq_pdu_t *pdu = places->pdu;

    if (copybook == NULL || mq_left(*places) == 0) {
        return;
    }
    if (copybook->error) {
        mq_mark_incomplete(pdu, MQ_UNREADABLE);
        mq_expert(*places, NULL, MQ_EXPERT_copybook, "The copybook cannot be read: %s",
                  copybook->error);
        return;
    }
    mq_record_t *records = wmem_alloc_array(pdu->pool, mq_record_t, copybook->record_count);
    const mq_record_t *best = records;
    mq_record_t *end = records;

    for (const mq_item_t *root = copybook->records; root; root = root->next, end++) {
        *end = best_place(message, copybook, root, places, count);
        best = compare_fit(end, best) < 0 ? end : best;
    }
    /* Where several fit equally well, nothing says which one is meant. */
    for (const mq_record_t *record = best; record < end; record++) {
        if (record == best || (mq_has_right_length(best) && compare_fit(record, best) == 0)) {
            mq_show_record(record);
            mq_collect(pdu, &message->body.records, record, sizeof *record);
        }
    }
}

static bool is_bcd(uint8_t byte)
{
    return byte >> 4 <= 9 && (byte & 0xF) <= 9;
}

/* Without a copybook, only a packed number with leading zeros stands out: in EBCDIC text there are
 * no such control characters before a byte that ends in a sign. */
static int find_packed_number(mq_bytes_t bytes)
{
    int start = -1;

    for (int i = 0; i < bytes.length; i++) {
        uint8_t byte = bytes.data[i];
        bool is_sign = byte >> 4 <= 9 && ((byte & 0xF) == 0xC || (byte & 0xF) == 0xD);

        if (start >= 0 && is_sign && i - start + 1 >= SHORTEST_TELLING_PACKED) {
            return start;
        }
        start = !is_bcd(byte) || (start >= 0 && i - start > MQ_MOST_DIGITS / 2) ? -1
                : start < 0 && byte <= 1                                        ? i
                                                                                : start;
    }
    return -1;
}

void mq_check_for_binary_numbers(const mq_message_t *message)
{
    const mq_body_t *body = &message->body;
    wmem_allocator_t *pool = body->span.pdu->pool;
    const char *what = NULL;

    for (unsigned i = 0; body->records && !what && i < wmem_array_get_count(body->records); i++) {
        const mq_record_t *record = wmem_array_index(body->records, i);
        const mq_item_t *item = mq_first_binary_item(record->root);

        what = item ? mq_printable(pool, mq_item_name(item)) : NULL;
    }
    if (body->records == NULL && mq_family(body->span.form) == MQ_FAMILY_EBCDIC) {
        int offset = find_packed_number(mq_bytes(body->span));

        what = offset < 0 ? NULL
                          : wmem_strdup_printf(pool, "what looks like a packed number at offset %d",
                                               offset);
    }
    if (what) {
        mq_expert(body->span, NULL, MQ_EXPERT_binary_as_text,
                  "Format is MQSTR, but the data is not all text: a get that converts it will "
                  "destroy %s",
                  what);
    }
}
