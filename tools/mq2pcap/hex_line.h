/* One line of a hex dump from xxd, hexdump -C, od, an MQ trace or an FDC file.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#ifndef MQ_HEX_LINE_H
#define MQ_HEX_LINE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MOST_BYTES_PER_LINE 64

typedef enum {
    HEX_LINE_NONE,
    HEX_LINE_BYTES,
    HEX_LINE_PLAIN,  /* bytes with no offset, as from xxd -p; or the offset that ends a dump */
    HEX_LINE_FOLDED, /* the line before is repeated up to this offset */
    HEX_LINE_STAR,   /* the line before is repeated up to the next line's offset */
    HEX_LINE_AGAIN,  /* the line before is repeated as often as offset says */
} hex_line_kind_t;

typedef struct {
    hex_line_kind_t kind;
    uint64_t offset;
    uint64_t decimal_offset; /* the same digits, read the other way */
    uint8_t bytes[MOST_BYTES_PER_LINE];
    size_t count;
    bool has_leftover; /* more groups follow something that is no hex */
} hex_line_t;

hex_line_t parse_hex_line(const char *text);

/* Removes the marks for bold type around hex, and the dashes in the middle of MQ Explorer's rows.
 */
void drop_marks(char *text);

/* Where the next row starts, in a dump whose line breaks were lost; NULL if none does. */
char *next_row_in(char *text);

/* Whether a person would take the line for bytes in hex. */
bool looks_like_data(const char *text);

/* Turns starred-out bytes among the hex groups that start a text into the hex of '*'. */
bool unmask_bytes(char *text);

/* Whether the line says that an author has left lines out. */
bool is_ellipsis(const char *line);

#endif
