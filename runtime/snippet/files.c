#include "runtime/snippet/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    LARGEST_FILE_MIB = 256
};

static int is_json_name(const struct dirent *entry)
{
    const char *extension = strrchr(entry->d_name, '.');
    return entry->d_name[0] != '.' && extension && strcmp(extension, ".json") == 0;
}

static int by_bytes(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

bool tsdlc_snippet_list(const char *folder, struct tsdlc_snippet_listing *listing,
                        struct tsdlc_snippet_error *error)
{
    *listing = (struct tsdlc_snippet_listing){0};
    int count = scandir(folder, &listing->entries, is_json_name, by_bytes);
    if (count < 0 && errno != ENOENT && errno != ENOTDIR)
        return tsdlc_snippet_cannot(error, "list", folder);
    listing->count = count < 0 ? 0 : (size_t)count;
    return true;
}

void tsdlc_snippet_free_listing(struct tsdlc_snippet_listing *listing)
{
    for (size_t i = 0; i < listing->count; i++)
        free(listing->entries[i]);
    free(listing->entries);
    *listing = (struct tsdlc_snippet_listing){0};
}

static char *read_bytes(int fd, size_t size_bytes, size_t *len_bytes)
{
    char *text = malloc(size_bytes + 1);
    if (!text)
        return NULL;
    size_t used = 0;
    while (used < size_bytes) {
        ssize_t got = TEMP_FAILURE_RETRY(read(fd, text + used, size_bytes - used));
        if (got < 0) {
            free(text);
            return NULL;
        }
        if (got == 0)
            break;
        used += (size_t)got;
    }
    if (used >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0)
        memmove(text, text + 3, used -= 3);
    text[used] = '\0';
    *len_bytes = used;
    return text;
}

char *tsdlc_snippet_read(int folder, const char *path, size_t *len_bytes,
                         struct tsdlc_snippet_error *error)
{
    char *text = NULL;
    struct stat status;
    /* Without O_NONBLOCK, opening a FIFO would wait for a writer. */
    int fd = openat(folder, path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (fd < 0 || fstat(fd, &status) != 0)
        tsdlc_snippet_cannot(error, "open", path);
    else if (!S_ISREG(status.st_mode))
        tsdlc_snippet_fail(error, "%s is not a regular file", path);
    else if (status.st_size > (off_t)LARGEST_FILE_MIB << 20)
        tsdlc_snippet_fail(error, "%s is larger than %d MiB", path, LARGEST_FILE_MIB);
    else
        text = read_bytes(fd, (size_t)status.st_size, len_bytes);
    if (!text)
        tsdlc_snippet_cannot(error, "read", path);
    if (fd >= 0)
        close(fd);
    return text;
}

json_t *tsdlc_snippet_parse(const char *name, const char *text, size_t len_bytes, size_t flags,
                            struct tsdlc_snippet_error *error)
{
    json_error_t fault;
    json_t *json = json_loadb(text, len_bytes, flags, &fault);
    if (!json)
        tsdlc_snippet_fail(error, "%s:%d:%d: not JSON in UTF-8: %s", name, fault.line, fault.column,
                           fault.text);
    return json;
}

json_t *tsdlc_snippet_load(const char *path, size_t flags, struct tsdlc_snippet_error *error)
{
    size_t len_bytes;
    char *text = tsdlc_snippet_read(AT_FDCWD, path, &len_bytes, error);
    json_t *json = text ? tsdlc_snippet_parse(path, text, len_bytes, flags, error) : NULL;
    free(text);
    return json;
}

static int create_file(const char *path)
{
    const int flags = O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC;
    int fd = open(path, flags, 0666);
    if (fd < 0 && errno == ENOENT && tsdlc_snippet_make_parents(path))
        fd = open(path, flags, 0666);
    return fd;
}

static bool write_and_close(int fd, const char *bytes, size_t len_bytes)
{
    while (len_bytes) {
        ssize_t put = TEMP_FAILURE_RETRY(write(fd, bytes, len_bytes));
        if (put < 0)
            break;
        bytes += put;
        len_bytes -= (size_t)put;
    }
    return close(fd) == 0 && len_bytes == 0;
}

bool tsdlc_snippet_write(const char *path, const char *bytes, size_t len_bytes,
                         struct tsdlc_snippet_error *error)
{
    const char *name = tsdlc_snippet_file_name(path);
    struct tsdlc_snippet_path temporary;
    int fd = create_file(
        tsdlc_snippet_format_path(&temporary, "%.*s.%s", (int)(name - path), path, name));
    if (fd >= 0 && write_and_close(fd, bytes, len_bytes) && rename(temporary.text, path) == 0)
        return true;
    tsdlc_snippet_cannot(error, "write", path);
    unlink(temporary.text);
    return false;
}

bool tsdlc_snippet_save(const char *path, const json_t *json, struct tsdlc_snippet_error *error)
{
    char *text = json_dumps(json, JSON_INDENT(2) | JSON_SORT_KEYS | JSON_ENSURE_ASCII);
    if (!text)
        return tsdlc_snippet_fail(error, "cannot write %s: out of memory", path);
    size_t len_bytes = strlen(text);
    text[len_bytes++] = '\n';
    bool written = tsdlc_snippet_write(path, text, len_bytes, error);
    free(text);
    return written;
}
