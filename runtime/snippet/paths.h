/* Where files go in a build tree, and the times in their names. */
#ifndef TSDLC_RUNTIME_SNIPPET_PATHS_H
#define TSDLC_RUNTIME_SNIPPET_PATHS_H

#include <limits.h>
#include <time.h>
#include <tsdlc/snippet.h>

#define TSDLC_DIR_VARIABLE "TSDLC_INSTRUMENT_DIR"

/* Each follows the path of a build tree. */
#define TSDLC_ROOT_FOLDER "/.cmake/instrumentation/v1"
#define TSDLC_DATA_FOLDER TSDLC_ROOT_FOLDER "/data"

/* Under the data folder: what we measure beyond the format, in a file named as the snippet is. */
#define TSDLC_USAGE_FOLDER "tsdlc"

/* One byte more than the kernel takes, so that it refuses a path that had to be cut. */
struct tsdlc_snippet_path {
    char text[PATH_MAX + 1];
};

/* YYYY-MM-DDTHH-MM-SS-mmmm, in UTC. */
struct tsdlc_snippet_stamp {
    char text[25];
};

/* Gives path->text. */
char *tsdlc_snippet_format_path(struct tsdlc_snippet_path *path, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* `name` as seen from `working_dir`, which is absolute and holds no symbolic link. */
char *tsdlc_snippet_absolute(struct tsdlc_snippet_path *path, const char *working_dir,
                             const char *name);

/* The last component of a path, and the length of that without its extension. */
const char *tsdlc_snippet_file_name(const char *path);
int tsdlc_snippet_stem_bytes(const char *file_name);

/* Makes the folders above the last slash. Sets errno on failure. */
bool tsdlc_snippet_make_parents(const char *path);

/* The real path of the build tree that `given` or the default names, for the caller to free. */
char *tsdlc_snippet_build_dir(const char *given, bool create, struct tsdlc_snippet_error *error);

int64_t tsdlc_snippet_microseconds(struct timespec time);
int64_t tsdlc_snippet_now_us(clockid_t clock);

struct tsdlc_snippet_stamp tsdlc_snippet_stamp(int64_t time_ms);

/* The time in a name that ends with a stamp and ".json", or -1. */
int64_t tsdlc_snippet_time_in_name(const char *name);

/* Now, or else the first time that sorts after the one in `name`. */
int64_t tsdlc_snippet_time_after(const char *name);

#endif
