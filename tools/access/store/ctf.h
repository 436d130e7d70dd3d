/* Records as CTF events, through the writer and reader generated from access.tsdl. */
#ifndef TSDLC_TOOLS_ACCESS_STORE_CTF_H
#define TSDLC_TOOLS_ACCESS_STORE_CTF_H

#include "tools/access/model.h"

struct ctf_reader;
struct ctf_writer;

/* These print their own errors, and give NULL or false. */
struct ctf_reader *access_ctf_open(const char *directory);
struct ctf_writer *access_ctf_create(const char *directory);
/* Frees the writer. The trace is removed unless `keep` is set. */
bool access_ctf_finish(struct ctf_writer *writer, bool keep);

/* Gives 1, 0 at the end, or -1 with `problem` set. The record lasts until the next call. */
int access_ctf_next(struct ctf_reader *reader, struct access_record *record, const char **problem);
void access_ctf_close(struct ctf_reader *reader);

void access_ctf_write(struct ctf_writer *writer, const struct access_record *record);

#endif
