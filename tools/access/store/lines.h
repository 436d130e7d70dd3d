/* Reads records from JSON Lines. */
#ifndef TSDLC_TOOLS_ACCESS_STORE_LINES_H
#define TSDLC_TOOLS_ACCESS_STORE_LINES_H

#include "tools/access/store/json_record.h"

/* Zero it and set `fd`. */
struct line_reader {
    int fd;
    uint64_t line_number;
    LIST_OF(char) buffer;
    size_t used_bytes;
    bool is_at_end, lacks_newline;
    struct json_tree tree;
    struct codec codec;
};

/* Gives 1, 0 at the end, or -1 with `problem` set. The record lasts until the next call. */
int lines_next(struct line_reader *reader, struct access_record *record, const char **problem);
void lines_free(struct line_reader *reader);

#endif
