/* Whole files and folder listings. */
#ifndef TSDLC_RUNTIME_SNIPPET_FILES_H
#define TSDLC_RUNTIME_SNIPPET_FILES_H

#include "runtime/snippet/paths.h"
#include "runtime/snippet/text.h"

#include <dirent.h>

struct tsdlc_snippet_listing {
    struct dirent **entries;
    size_t count;
};

/* The *.json entries that are not dot-named, in byte order. A missing folder has none. */
bool tsdlc_snippet_list(const char *folder, struct tsdlc_snippet_listing *listing,
                        struct tsdlc_snippet_error *error);
void tsdlc_snippet_free_listing(struct tsdlc_snippet_listing *listing);

/* A regular file of up to 256 MiB, less any byte order mark and with a NUL added, for the caller
 * to free. `folder` is as for openat. */
char *tsdlc_snippet_read(int folder, const char *path, size_t *len_bytes,
                         struct tsdlc_snippet_error *error);

/* `name` is for the message. `flags` are jansson's. */
json_t *tsdlc_snippet_parse(const char *name, const char *text, size_t len_bytes, size_t flags,
                            struct tsdlc_snippet_error *error);
json_t *tsdlc_snippet_load(const char *path, size_t flags, struct tsdlc_snippet_error *error);

/* The file appears whole, by way of a dot-named one; missing folders are made. Two writers must
 * not use one path at once. A null `json` is reported as a lack of memory. */
bool tsdlc_snippet_write(const char *path, const char *bytes, size_t len_bytes,
                         struct tsdlc_snippet_error *error);
bool tsdlc_snippet_save(const char *path, const json_t *json, struct tsdlc_snippet_error *error);

#endif
