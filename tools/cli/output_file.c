#include "tools/cli/output_file.h"

#include "tools/cli/command.h"
#include "tools/cli/temporary.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool cli_make_directory(const char *path)
{
    char parent[PATH_MAX];
    struct stat status;
    for (size_t len = 1; len <= strlen(path) && len < sizeof parent; len++) {
        if (path[len] != '/' && path[len] != '\0')
            continue;
        snprintf(parent, sizeof parent, "%.*s", (int)len, path);
        if (stat(parent, &status) != 0 && mkdir(parent, 0777) != 0 && errno != EEXIST)
            return !cli_error("cannot make the folder %s: %s", parent, strerror(errno));
    }
    if (stat(path, &status) != 0)
        return !cli_error("cannot make the folder '%s': %s", path, strerror(errno));
    return S_ISDIR(status.st_mode) || !cli_error("%s is not a folder", path);
}

static bool fail(struct cli_output *output, const char *path)
{
    cli_error("cannot write %s: %s", path, strerror(errno));
    cli_output_discard(output);
    return false;
}

static FILE *open_temporary(struct cli_output *output)
{
    const char *slash = strrchr(output->path, '/');
    int folder_len = slash ? (int)(slash + 1 - output->path) : 0;
    char *name;
    if (asprintf(&name, "%.*s.tsdlc-XXXXXX", folder_len, output->path) < 0)
        return NULL;
    int fd = mkostemp(name, O_CLOEXEC);
    if (fd < 0) {
        free(name);
        return NULL;
    }
    output->temporary = name;
    cli_temporary_add(name);
    mode_t mask = umask(0);
    umask(mask);
    FILE *stream = fchmod(fd, 0666 & ~mask) == 0 ? fdopen(fd, "w") : NULL;
    if (!stream)
        close(fd);
    return stream;
}

bool cli_output_open(struct cli_output *output, const char *path)
{
    struct stat status;
    bool exists = stat(path, &status) == 0;
    bool is_special = exists && !S_ISREG(status.st_mode);
    /* A symbolic link stays one. */
    *output =
        (struct cli_output){.path = exists && !is_special ? realpath(path, NULL) : strdup(path)};
    if (output->path)
        output->stream = is_special ? fopen(path, "we") : open_temporary(output);
    return output->stream || fail(output, path);
}

bool cli_output_finish(struct cli_output *output)
{
    bool has_failed = ferror(output->stream);
    has_failed |= fclose(output->stream) != 0;
    output->stream = NULL;
    return !has_failed || fail(output, output->path);
}

bool cli_output_commit(struct cli_output *output)
{
    if (output->stream && !cli_output_finish(output))
        return false;
    if (output->temporary) {
        if (rename(output->temporary, output->path) != 0)
            return fail(output, output->path);
        cli_temporary_forget(output->temporary);
        free(output->temporary);
        output->temporary = NULL;
    }
    cli_output_discard(output);
    return true;
}

void cli_output_discard(struct cli_output *output)
{
    if (output->stream)
        fclose(output->stream);
    if (output->temporary)
        cli_temporary_remove(output->temporary);
    free(output->temporary);
    free(output->path);
    *output = (struct cli_output){0};
}
