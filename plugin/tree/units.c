/* Finds ASCII in narrow and wide character sets.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "tree/units.h"

int mq_count_units(mq_span_t span)
{
    return mq_captured(span) / mq_unit_of(span.form);
}

int mq_low_byte_of(mq_span_t span)
{
    mq_bytes_t bytes = mq_bytes(span);
    int unit = mq_unit_of(span.form);

    return unit == 2 && mq_is_little_utf16(bytes.data, bytes.length, span.form) ? 0 : unit - 1;
}

char mq_character_at(mq_span_t span, int index)
{
    int unit = mq_unit_of(span.form);
    const uint8_t *bytes = mq_bytes(span).data + (size_t)index * unit;
    int low = mq_low_byte_of(span);
    char character = mq_as_ascii(bytes[low], span.form);

    for (int i = 0; i < unit; i++) {
        if (bytes[i] != 0 && (i != low || character == '\0')) {
            return '?';
        }
    }
    return character;
}
