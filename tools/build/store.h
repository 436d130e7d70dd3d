/* The data folder of a build tree, as the one collector that holds its lock sees it.
 *
 * Where an index is says how far it got, so that a collector may be killed at any point:
 *   index/NAME alone             its callbacks have not all succeeded; it is dropped, and its
 *                                snippets are listed again
 *   and tsdlc/kept/NAME          there was no callback; it and its snippets are the user's
 *   tsdlc/spent/NAME             it has served; its snippets are being deleted
 */
#ifndef TSDLC_TOOLS_BUILD_STORE_H
#define TSDLC_TOOLS_BUILD_STORE_H

#include "runtime/snippet/paths.h"
#include "tools/build/words.h"

/* How many indexes without a callback are kept, and how many sets of CDash files. */
enum {
    BUILD_KEPT_INDEXES = 10
};

struct build_store {
    struct tsdlc_arena *arena;
    struct tsdlc_snippet_error *error;
    const char *root_dir;
    const char *data_dir;
    int lock_fd;
    struct build_words kept;          /* paths of the kept indexes, oldest first; none is empty */
    struct build_words new_snippets;  /* those that no kept index lists */
    struct tsdlc_snippet_stamp stamp; /* of the new index */
    const char *index_path;
};

/* Waits for the lock, and tidies up after any collector that was killed. Close it either way. */
bool build_open_store(struct build_store *store, struct tsdlc_arena *arena, const char *build_dir,
                      struct tsdlc_snippet_error *error);
void build_close_store(struct build_store *store);

const char *build_cdash_dir(const struct build_store *store, const char *stamp);

/* What becomes of the new index. */
bool build_keep_index(struct build_store *store, bool is_empty);
bool build_spend_index(struct build_store *store);
void build_drop_index(struct build_store *store);

#endif
