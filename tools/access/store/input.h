/* Reads an access trace in either form: a directory is CTF, and anything else JSON Lines. Faults
 * are printed with their place, which is a line or else the number of a record. */
#ifndef TSDLC_TOOLS_ACCESS_STORE_INPUT_H
#define TSDLC_TOOLS_ACCESS_STORE_INPUT_H

#include "tools/access/store/lines.h"

struct access_input {
    const char *path;
    struct ctf_reader *ctf; /* or else: */
    struct line_reader lines;
    uint64_t size_bytes;
    uint64_t record_count;  /* so far, with the header */
    bool has_end, is_quiet; /* quiet: shows no progress */
};

/* The path "-" is standard input. After a failure there is nothing to close. */
bool access_input_open(struct access_input *input, const char *path);

/* Gives 1, 0 at the end, or -1 after printing a fault. The first record is a header, and nothing
 * follows an end. A record lasts until the next call. */
int access_input_next(struct access_input *input, struct access_record *record);
void access_input_close(struct access_input *input);

/* The place of the latest record, and a diagnostic about such a place. */
uint64_t access_input_place(const struct access_input *input);
void access_input_report(const struct access_input *input, uint64_t place, const char *severity,
                         const char *format, ...) __attribute__((format(printf, 4, 5)));

/* Once all is read: warns, and gives false, if the trace lacks its end. */
bool access_input_is_whole(const struct access_input *input);

#endif
