#include "tools/cli/temporary.h"

#include "tools/cli/command.h"

#include <ftw.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Each change to the list is one store, so a handler may walk it at any time. */
struct temporary {
    const char *path;
    struct temporary *_Atomic next;
};

static struct temporary *_Atomic temporaries;

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static void remove_all(void)
{
    while (temporaries)
        cli_temporary_remove(temporaries->path);
}

static void remove_files_and_die(int number, siginfo_t *info, void *context)
{
    (void)info, (void)context;
    for (const struct temporary *each = temporaries; each; each = each->next)
        unlink(each->path);
    signal(number, SIG_DFL);
    raise(number);
}

static void watch_for_the_end(void)
{
    static const int ending[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGXFSZ};
    static bool is_watching;
    if (is_watching)
        return;
    is_watching = true;
    atexit(remove_all);
    for (size_t i = 0; i < sizeof ending / sizeof *ending; i++)
        cli_catch_signal(ending[i], remove_files_and_die);
}

void cli_temporary_add(const char *path)
{
    struct temporary *added = malloc(sizeof *added);
    if (!added) {
        remove(path);
        exit(cli_error("out of memory"));
    }
    *added = (struct temporary){path, temporaries};
    temporaries = added;
    watch_for_the_end();
}

void cli_temporary_forget(const char *path)
{
    struct temporary *_Atomic *link = &temporaries;
    while ((*link)->path != path)
        link = &(*link)->next;
    struct temporary *forgotten = *link;
    *link = forgotten->next;
    free(forgotten);
}

void cli_temporary_remove(const char *path)
{
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    cli_temporary_forget(path);
}
