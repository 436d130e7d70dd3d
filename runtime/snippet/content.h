/* Content files: the project's name, its targets and the user's own values. A snippet points to
 * the newest, so a change makes a new file and leaves earlier snippets with theirs. */
#ifndef TSDLC_RUNTIME_SNIPPET_CONTENT_H
#define TSDLC_RUNTIME_SNIPPET_CONTENT_H

#include "runtime/snippet/text.h"

#include <limits.h>

/* A content file's name in its folder; "" for none. */
struct tsdlc_content_name {
    char text[NAME_MAX + 1];
};

/* What a step sets: "project", if given, and "custom". Bad entries are reported and left out. */
json_t *tsdlc_content_changes(const struct tsdlc_snippet_step *step,
                              struct tsdlc_snippet_error *error);

struct tsdlc_content_name tsdlc_content_newest(const char *build_dir,
                                               struct tsdlc_snippet_error *error);

/* Sees that the newest file holds `changes`, on top of what it held unless `afresh`. */
struct tsdlc_content_name tsdlc_content_apply(const char *build_dir, json_t *changes, bool afresh,
                                              struct tsdlc_snippet_error *error);

#endif
