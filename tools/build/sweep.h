/* Removes the files that only served snippets and indexes which are gone. A file that cannot be
 * removed does no harm, and is tried again the next time. */
#ifndef TSDLC_TOOLS_BUILD_SWEEP_H
#define TSDLC_TOOLS_BUILD_SWEEP_H

#include "support/map.h"
#include "tools/build/store.h"

void build_remove_compile_traces(const struct build_store *store,
                                 const struct build_words *snippets);
void build_remove_cdash_files(const struct build_store *store, const char *stamp);

/* Older traces, content and CDash files, and whatever a killed launcher or collector left. */
void build_sweep(const struct build_store *store);

#endif
