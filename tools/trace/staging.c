#include "tools/trace/staging.h"

#include "tools/cli/command.h"
#include "tools/cli/output_file.h"
#include "tools/cli/temporary.h"

#include <dirent.h>
#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

static const int ending_signals[] = {SIGHUP, SIGINT, SIGTERM};
static volatile sig_atomic_t interruption;

static void interrupt(int signal_number)
{
    interruption = signal_number;
}

static void handle_signals(void (*handler)(int))
{
    for (size_t i = 0; i < sizeof ending_signals / sizeof *ending_signals; i++)
        if (signal(ending_signals[i], handler) == SIG_IGN)
            signal(ending_signals[i], SIG_IGN);
}

bool staging_is_interrupted(void)
{
    return interruption != 0;
}

static bool is_vacant(const char *path)
{
    DIR *directory = opendir(path);
    if (!directory)
        return errno == ENOENT;
    int count = 0;
    while (count <= 2 && readdir(directory))
        count++;
    closedir(directory);
    return count <= 2;
}

/* `path` need not exist: its nearest ancestor that does decides. */
static bool lies_in(const char *path, const char *directory)
{
    char ancestor[PATH_MAX], inner[PATH_MAX], outer[PATH_MAX];
    snprintf(ancestor, sizeof ancestor, "%s", path);
    char *known = ancestor;
    while (!realpath(known, inner)) {
        if (strcmp(known, ".") == 0)
            return false;
        known = dirname(known);
    }
    if (!realpath(directory, outer))
        return false;
    const size_t len = strlen(outer);
    return strncmp(inner, outer, len) == 0 && (inner[len] == '/' || !inner[len]);
}

bool staging_open(struct staging *staging, const char *final_path, const char *input)
{
    if (!is_vacant(final_path))
        return !cli_error("%s already exists, and is not an empty directory", final_path);
    if (lies_in(final_path, input))
        return !cli_error("%s lies in the input, %s, which must not change", final_path, input);
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s", final_path);
    const char *parent = dirname(copy);
    staging->final_path = final_path;
    if (!cli_make_directory(parent))
        return false;
    if (asprintf(&staging->path, "%s/.tsdlc-XXXXXX", parent) < 0)
        return !cli_error("out of memory");
    signal(SIGXFSZ, SIG_IGN);
    handle_signals(interrupt);
    if (mkdtemp(staging->path)) {
        cli_temporary_add(staging->path);
        return true;
    }
    cli_error("cannot make %s: %s", final_path, strerror(errno));
    handle_signals(SIG_DFL);
    free(staging->path);
    return false;
}

bool staging_close(struct staging *staging, bool is_complete)
{
    is_complete = is_complete && !interruption;
    if (is_complete && rename(staging->path, staging->final_path) != 0)
        is_complete = !cli_error("cannot make %s: %s", staging->final_path, strerror(errno));
    (is_complete ? cli_temporary_forget : cli_temporary_remove)(staging->path);
    free(staging->path);
    handle_signals(SIG_DFL);
    if (interruption)
        raise(interruption);
    return is_complete;
}
