#include "runtime/snippet/paths.h"

#include "runtime/snippet/text.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define STAMP_SECONDS "%Y-%m-%dT%H-%M-%S-"

char *tsdlc_snippet_format_path(struct tsdlc_snippet_path *path, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(path->text, sizeof path->text, format, arguments);
    va_end(arguments);
    return path->text;
}

/* Only leading dots are folded: a later ".." may follow a symbolic link. */
char *tsdlc_snippet_absolute(struct tsdlc_snippet_path *path, const char *working_dir,
                             const char *name)
{
    if (name[0] == '/')
        return tsdlc_snippet_format_path(path, "%s", name);
    size_t kept_bytes = working_dir[1] ? strlen(working_dir) : 0;
    while (strncmp(name, "./", 2) == 0 || strncmp(name, "../", 3) == 0) {
        if (name[1] == '.' && kept_bytes)
            kept_bytes = (size_t)((char *)memrchr(working_dir, '/', kept_bytes) - working_dir);
        name += strspn(name, ".");
        name += strspn(name, "/");
    }
    return tsdlc_snippet_format_path(path, "%.*s/%s", (int)kept_bytes, working_dir, name);
}

const char *tsdlc_snippet_file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

int tsdlc_snippet_stem_bytes(const char *file_name)
{
    const char *dot = strrchr(file_name, '.');
    return dot && dot != file_name ? (int)(dot - file_name) : (int)strlen(file_name);
}

bool tsdlc_snippet_make_parents(const char *path)
{
    struct tsdlc_snippet_path parent;
    char *slash = tsdlc_snippet_format_path(&parent, "%s", path);
    while ((slash = strchr(slash + 1, '/'))) {
        *slash = '\0';
        if (mkdir(parent.text, 0777) != 0 && errno != EEXIST)
            return false;
        *slash = '/';
    }
    return true;
}

char *tsdlc_snippet_build_dir(const char *given, bool create, struct tsdlc_snippet_error *error)
{
    if (!given || !*given)
        given = getenv(TSDLC_DIR_VARIABLE);
    if (!given || !*given)
        given = ".";
    char *real = realpath(given, NULL);
    if (!real && errno == ENOENT && create) {
        struct tsdlc_snippet_path inside;
        if (tsdlc_snippet_make_parents(tsdlc_snippet_format_path(&inside, "%s/", given)))
            real = realpath(given, NULL);
    }
    if (!real)
        tsdlc_snippet_cannot(error, "use the directory", given);
    return real;
}

int64_t tsdlc_snippet_microseconds(struct timespec time)
{
    return (int64_t)time.tv_sec * 1000000 + time.tv_nsec / 1000;
}

int64_t tsdlc_snippet_now_us(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return tsdlc_snippet_microseconds(now);
}

struct tsdlc_snippet_stamp tsdlc_snippet_stamp(int64_t time_ms)
{
    struct tsdlc_snippet_stamp stamp;
    time_t seconds = (time_t)(time_ms / 1000);
    struct tm utc;
    size_t used = strftime(stamp.text, sizeof stamp.text, STAMP_SECONDS, gmtime_r(&seconds, &utc));
    snprintf(stamp.text + used, sizeof stamp.text - used, "%04d", (int)(time_ms % 1000));
    return stamp;
}

int64_t tsdlc_snippet_time_in_name(const char *name)
{
    const size_t tail_bytes = sizeof(struct tsdlc_snippet_stamp) - 1 + strlen(".json");
    size_t len_bytes = strlen(name);
    if (len_bytes < tail_bytes)
        return -1;
    struct tm utc = {0};
    char *rest = strptime(name + len_bytes - tail_bytes, STAMP_SECONDS, &utc);
    if (!rest)
        return -1;
    long milliseconds = strtol(rest, &rest, 10);
    return strcmp(rest, ".json") == 0 ? (int64_t)timegm(&utc) * 1000 + milliseconds : -1;
}

int64_t tsdlc_snippet_time_after(const char *name)
{
    int64_t now_ms = tsdlc_snippet_now_us(CLOCK_REALTIME) / 1000;
    int64_t named_ms = tsdlc_snippet_time_in_name(name);
    return now_ms > named_ms ? now_ms : named_ms + 1;
}
