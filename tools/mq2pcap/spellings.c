/* Each spelling is tried in turn. A reading counts if it starts with an MQ structure; or, for bare
 * data, if it takes the whole text and that cannot well be the body itself.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */
#include "spellings.h"

#include <string.h>

#include "common/hex.h"
#include "common/identify.h"

#define SEPARATORS " ,:;{}[]"
#define SHORTEST_DUMP 8
#define SHORTEST_BASE64 24
#define OCTAL_DIGITS 3

/* Appends what it can read, and returns whether that was all of the lines. */
typedef bool (*decoder_t)(char **lines, GByteArray *bytes);

static void put(GByteArray *bytes, int64_t value)
{
    g_byte_array_append(bytes, &(uint8_t){(uint8_t)value}, 1);
}

static bool decode_hex_words(const char *text, GByteArray *bytes)
{
    while (*(text += strspn(text, SEPARATORS))) {
        text += g_ascii_strncasecmp(text, "0x", 2) == 0 ? 2 : 0;
        size_t digits = strspn(text, MQ_HEX_DIGITS);

        if (digits == 0 || digits % 2 != 0 || !strchr(SEPARATORS, text[digits])) {
            return false;
        }
        for (; digits > 0; digits -= 2, text += 2) {
            put(bytes, mq_hex_byte(text[0], text[1]));
        }
    }
    return true;
}

static bool decode_hex(char **lines, GByteArray *bytes)
{
    bool is_all = true;

    for (; *lines; lines++) {
        guint length = bytes->len;

        if (!decode_hex_words(*lines, bytes)) {
            g_byte_array_set_size(bytes, length);
            is_all = false;
        }
    }
    /* Zeros at the start are the offset of a dump. */
    return is_all && bytes->len >= SHORTEST_DUMP && memcmp(bytes->data, "\0\0", 2) != 0;
}

static bool is_all_hex(const char *line)
{
    return line && *line && line[strspn(line, MQ_HEX_DIGITS)] == '\0';
}

/* Under each line of text are the high digits, and under those the low ones. */
static bool decode_two_rows(char **lines, GByteArray *bytes)
{
    for (; *lines; lines++) {
        if (is_all_hex(lines[0]) && is_all_hex(lines[1]) && strlen(lines[0]) == strlen(lines[1])) {
            for (size_t i = 0; lines[0][i]; i++) {
                put(bytes, mq_hex_byte(lines[0][i], lines[1][i]));
            }
            lines++;
        }
    }
    return false;
}

/* Returns what follows the escape. */
static const char *decode_escape(const char *text, GByteArray *bytes)
{
    static const char letters[] = "abfnrtv";
    const char *letter = strchr(letters, *text);
    int value = 0;
    int digits = 0;

    text += g_str_has_prefix(text, "u00") ? 2 : 0;
    if ((*text == 'x' || (*text == '0' && text[-1] == '0' && text[-2] == 'u')) &&
        g_ascii_isxdigit(text[1]) && g_ascii_isxdigit(text[2])) {
        put(bytes, mq_hex_byte(text[1], text[2]));
        return text + strlen("x00");
    }
    for (; digits < OCTAL_DIGITS && text[digits] >= '0' && text[digits] <= '7'; digits++) {
        value = value * 8 + text[digits] - '0';
    }
    put(bytes, digits ? value : letter ? "\a\b\f\n\r\t\v"[letter - letters] : *text);
    return text + MAX(digits, 1);
}

/* From the opening quote. Returns the closing one, or the end of the line. */
static const char *decode_string(const char *at, GByteArray *bytes)
{
    for (char quote = *at++; *at && *at != quote;) {
        if (*at == '\\' && at[1]) {
            at = decode_escape(at + 1, bytes);
        } else {
            put(bytes, *at++);
        }
    }
    return at;
}

/* Python's b'...', or strings of C or Java that follow each other. */
static bool decode_strings(char **lines, GByteArray *bytes)
{
    bool is_python =
        lines[0] && (g_str_has_prefix(lines[0], "b'") || g_str_has_prefix(lines[0], "b\""));

    for (; *lines; lines++) {
        for (const char *at = *lines; (at = strpbrk(at, "'\"")) != NULL; at += *at != '\0') {
            at = decode_string(at, bytes);
        }
    }
    return is_python;
}

static bool decode_numbers(const char *text, GByteArray *bytes)
{
    while (*(text += strspn(text, " ,\n")) && !strchr("}]", *text)) {
        char *end;

        text += g_str_has_prefix(text, "(byte)") ? strlen("(byte)") : 0;
        text += strspn(text, " ");
        int64_t value = g_ascii_strtoll(text, &end, 0);

        if (end == text || value < INT8_MIN || value > UINT8_MAX) {
            return false;
        }
        put(bytes, value);
        text = end;
    }
    return true;
}

/* An array of C or Java, or what Arrays.toString prints. */
static bool decode_array(char **lines, GByteArray *bytes)
{
    char *text = g_strjoinv("\n", lines);
    const char *start = strchr(text, '{') ? strchr(text, '{') : strrchr(text, '[');
    bool is_code = start && *start == '{' && decode_numbers(start + 1, bytes);

    if (start && *start == '[') {
        decode_numbers(start + 1, bytes);
    }
    g_free(text);
    return is_code && bytes->len > 1;
}

static bool decode_base64(char **lines, GByteArray *bytes)
{
    int state = 0;
    guint saved = 0;
    bool is_all = true;

    for (; *lines; lines++) {
        char *line = g_strdelimit(g_strdelimit(g_strdup(*lines), "-", '+'), "_", '/');
        size_t length = strspn(line, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "+/=");
        guint start = bytes->len;

        if (line[length] == '\0') {
            g_byte_array_set_size(bytes, start + (guint)length + 3);
            g_byte_array_set_size(bytes, start + (guint)g_base64_decode_step(line, length,
                                                                             bytes->data + start,
                                                                             &state, &saved));
        }
        is_all &= line[length] == '\0';
        g_free(line);
    }
    /* The padding may have been left off. */
    if (state > 1) {
        uint8_t last[3];

        g_byte_array_append(
            bytes, last,
            (guint)g_base64_decode_step("==", 4 - (size_t)state, last, &state, &saved));
    }
    return is_all && bytes->len >= SHORTEST_BASE64;
}

typedef struct {
    const char *name;
    decoder_t decode;
    bool may_be_body; /* such text is a usual message body too */
    bool may_be_cut;
} spelling_t;

static const spelling_t spellings[] = {
    {"hex", decode_hex, false, false},      {"two-row-hex", decode_two_rows, false, true},
    {"array", decode_array, false, false},  {"string", decode_strings, false, false},
    {"base64", decode_base64, true, false},
};

bool is_spelling(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
        if (strcmp(name, spellings[i].name) == 0) {
            return true;
        }
    }
    return strcmp(name, "raw") == 0;
}

static char **lines_of(input_t *input, size_t most)
{
    size_t length;
    const char *start = (const char *)input_peek(input, most, &length);
    char *text = g_strndup(length ? start : "", length);
    char **lines = g_strsplit_set(text, "\r\n", 0);
    char **kept = lines;

    for (char **line = lines; *line; line++) {
        char *own = *line;

        straighten(own);
        *kept = g_strdup(g_strchomp(unindented(own)));
        if (**kept) {
            kept++;
        } else {
            g_free(*kept);
        }
        g_free(own);
    }
    *kept = NULL;
    g_free(text);
    return lines;
}

static bool is_meant(job_t *job, const spelling_t *spelling, const GByteArray *bytes, bool is_all)
{
    mq_identity_t identity;

    if (job->spelling) {
        return strcmp(job->spelling, spelling->name) == 0 && bytes->len > 0;
    }
    if (mq_identify_as(bytes->data, bytes->len, MQMD, &identity) ||
        starts_known_data(bytes->data, bytes->len)) {
        return true;
    }
    if (job->format && is_all && spelling->may_be_body) {
        job_warning(job, 0,
                    "this is taken as the body itself (--as raw), but it may be %s (--as %s)",
                    spelling->name, spelling->name);
    }
    return job->format && is_all && !spelling->may_be_body;
}

static const spelling_t *decode(input_t *input, size_t most, GByteArray *bytes)
{
    char **lines = lines_of(input, most);
    const spelling_t *found = NULL;

    for (size_t i = 0; found == NULL && i < G_N_ELEMENTS(spellings); i++) {
        bool is_all = spellings[i].decode(lines, g_byte_array_set_size(bytes, 0));

        found = is_meant(input->job, &spellings[i], bytes, is_all) ? &spellings[i] : NULL;
    }
    g_strfreev(lines);
    return found;
}

bool looks_spelled(input_t *input)
{
    GByteArray *bytes = g_byte_array_new();
    bool found = decode(input, LOOK_AHEAD, bytes) != NULL;

    g_byte_array_unref(bytes);
    return found;
}

void read_spelled(input_t *input)
{
    message_t message;

    message_init(&message);
    message_start(&message, 1);
    const spelling_t *spelling = decode(input, (size_t)LONGEST_DATA * 4, message.data);

    message.too_long = message.data->len > LONGEST_DATA || !input->ended;
    message.missing = spelling && spelling->may_be_cut ? MAY_BE_CUT : 0;
    if (spelling == NULL || !message_split_descriptor(&message)) {
        job_error(input->job, 1,
                  spelling ? "the bytes end inside their MQMD"
                           : "the text does not go on as it starts");
        message.bad = true;
    }
    job_finish_message(input->job, &message);
    message_free(&message);
}
