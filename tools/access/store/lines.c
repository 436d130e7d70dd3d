#include "tools/access/store/lines.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    READ_BYTES = 256 << 10,
    LINE_LIMIT_BYTES = 16 << 20
};

static const char *fill(struct line_reader *reader)
{
    LIST_RESERVE(reader->buffer, READ_BYTES);
    reader->buffer.count -= reader->used_bytes;
    if (reader->used_bytes)
        memmove(reader->buffer.items, reader->buffer.items + reader->used_bytes,
                reader->buffer.count);
    reader->used_bytes = 0;
    ssize_t got = read(reader->fd, reader->buffer.items + reader->buffer.count, READ_BYTES);
    if (got < 0)
        return strerror(errno);
    reader->buffer.count += (size_t)got;
    reader->is_at_end = got == 0;
    if (reader->is_at_end && reader->buffer.count) {
        reader->lacks_newline = true;
        *LIST_ADD(reader->buffer) = '\n';
    }
    return NULL;
}

/* Gives the length of the next line with its newline; 0 at the end or on a problem. */
static size_t next_line(struct line_reader *reader, const char **line, const char **problem)
{
    for (size_t searched = 0; !*problem; *problem = fill(reader)) {
        size_t len_bytes = reader->buffer.count - reader->used_bytes;
        const char *newline = NULL;
        if (len_bytes) {
            *line = reader->buffer.items + reader->used_bytes;
            newline = memchr(*line + searched, '\n', len_bytes - searched);
        }
        searched = newline ? (size_t)(newline - *line) : len_bytes;
        if (searched > LINE_LIMIT_BYTES) {
            *problem = "the line is longer than 16 MiB";
            break;
        }
        if (newline) {
            reader->used_bytes += searched + 1;
            return searched + 1;
        }
        if (reader->is_at_end)
            break;
    }
    return 0;
}

static bool is_ascii(const char *text, size_t len_bytes)
{
    uint64_t seen = 0, word;
    for (; len_bytes >= sizeof word; text += sizeof word, len_bytes -= sizeof word) {
        memcpy(&word, text, sizeof word);
        seen |= word;
    }
    while (len_bytes--)
        seen |= (uint8_t)*text++;
    return !(seen & UINT64_C(0x8080808080808080));
}

static const char *parse(struct line_reader *reader, const char *line, size_t len_bytes,
                         struct access_record *record)
{
    if (!is_ascii(line, len_bytes) && !access_is_utf8(line, len_bytes))
        return "the line is not UTF-8";
    const char *problem = json_tree_parse(&reader->tree, line, len_bytes);
    if (problem && reader->lacks_newline && reader->tree.depth)
        return "the last line is half written: the trace was cut short";
    reader->codec.tree = &reader->tree;
    return problem ? problem : access_json_read(&reader->codec, record);
}

int lines_next(struct line_reader *reader, struct access_record *record, const char **problem)
{
    const char *line;
    size_t len_bytes;
    *problem = NULL;
    do {
        reader->line_number++;
        len_bytes = next_line(reader, &line, problem);
        if (!len_bytes)
            return *problem ? -1 : 0;
        if (reader->line_number == 1 && len_bytes > 3 && memcmp(line, "\xef\xbb\xbf", 3) == 0) {
            line += 3;
            len_bytes -= 3;
        }
    } while (len_bytes == 1 || (len_bytes == 2 && line[0] == '\r'));
    *problem = parse(reader, line, len_bytes, record);
    return *problem ? -1 : 1;
}

void lines_free(struct line_reader *reader)
{
    free(reader->buffer.items);
    json_tree_free(&reader->tree);
    codec_free(&reader->codec);
}
