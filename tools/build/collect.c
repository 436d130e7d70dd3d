/* `tsdlc collect`: indexing by hand, and the views of an index. */
#include "tools/build/indexing.h"
#include "tools/build/process.h"
#include "tools/build/report.h"
#include "tools/build/timeline.h"
#include "tools/commands.h"

#include <stdlib.h>

enum {
    DEFAULT_ROWS = 10
};

struct collector {
    const char *directory;
    enum tsdlc_hook hook;
    const char *index;
    bool reports;
    const char *against;
    size_t top;
    const char *ctf_dir;

    struct build_steps stored;  /* of an index made before this run */
    struct build_steps earlier; /* to compare with, if it has an origin */
};

static enum tsdlc_hook hook_argument(const char *name)
{
    int hook = tsdlc_snippet_find_name(tsdlc_snippet_hook_names, name);
    char valid[256];
    if (hook < 0)
        cli_usage_error("there is no hook '%s'; the hooks are %s", name,
                        tsdlc_snippet_join_names(tsdlc_snippet_hook_names, valid, sizeof valid));
    return (enum tsdlc_hook)hook;
}

static void read_options(struct collector *collector, int argc, char **argv)
{
    static const struct option options[] = {
        {"dir", required_argument, NULL, 'd'},
        {"hook", required_argument, NULL, 'k'},
        {"index", required_argument, NULL, 'i'},
        {"report", no_argument, NULL, 'r'},
        {"against", required_argument, NULL, 'a'},
        {"top", required_argument, NULL, 't'},
        {"ctf", required_argument, NULL, 'c'},
        CLI_HELP_OPTION,
        {0},
    };
    for (int option; (option = cli_next_option(argc, argv, "", options)) != -1;) {
        switch (option) {
        case 'd':
            collector->directory = optarg;
            break;
        case 'k':
            collector->hook = hook_argument(optarg);
            break;
        case 'i':
            collector->index = optarg;
            break;
        case 'a':
            collector->against = optarg;
            break;
        case 'c':
            collector->ctf_dir = optarg;
            break;
        case 't':
            collector->top = (size_t)cli_count_argument("--top", optarg);
            break;
        }
        collector->reports |= option == 'r' || option == 'a' || option == 't';
    }
    if (optind < argc)
        cli_usage_error("'%s' is not an option; name the build tree with --dir", argv[optind]);
    if (collector->index && (collector->directory || collector->hook != TSDLC_HOOK_MANUAL))
        cli_usage_error("--index shows an index that exists, so it takes no --dir or --hook");
    if (collector->ctf_dir && !*collector->ctf_dir)
        cli_usage_error("--ctf needs a folder's name");
    collector->reports |= collector->index && !collector->ctf_dir;
}

static void report(const struct collector *collector, const struct build_steps *steps)
{
    if (collector->reports)
        build_print_report(steps, collector->earlier.origin ? &collector->earlier : NULL,
                           collector->top);
}

static bool write_ctf(const struct collector *collector, const struct build_steps *steps,
                      struct tsdlc_snippet_error *error)
{
    return !collector->ctf_dir || build_write_timeline(collector->ctf_dir, steps, error);
}

static bool show_index(struct collector *collector, struct tsdlc_snippet_error *error)
{
    if (!build_load_listed_steps(&collector->stored, collector->index, error))
        return false;
    report(collector, &collector->stored);
    return write_ctf(collector, &collector->stored, error);
}

/* With nothing new, as after a hook has indexed the build, the newest kept index is the one to
 * show. The one before it is the one to compare with. */
static const struct build_steps *steps_to_show(struct collector *collector,
                                               struct build_indexing *indexing)
{
    struct build_words kept = indexing->store.kept;
    const struct build_steps *steps = &indexing->steps;
    if (indexing->wants_usage && !steps->count && kept.count) {
        steps = &collector->stored;
        if (!build_load_listed_steps(&collector->stored, kept.items[--kept.count],
                                     &indexing->error))
            return NULL;
    }
    struct tsdlc_snippet_error error = {""};
    if (collector->reports && !collector->against && kept.count &&
        !build_load_listed_steps(&collector->earlier, kept.items[kept.count - 1], &error)) {
        cli_warning("%s", error.message);
        build_free_steps(&collector->earlier);
    }
    return steps;
}

static bool index_tree(struct collector *collector, const char *build_dir,
                       const struct tsdlc_query *query, struct tsdlc_snippet_error *error)
{
    struct build_indexing indexing = {.build_dir = build_dir,
                                      .query = query,
                                      .hook = collector->hook,
                                      .wants_usage = collector->reports || collector->ctf_dir};
    build_shield_signals();
    const struct build_steps *steps =
        build_begin_indexing(&indexing) ? steps_to_show(collector, &indexing) : NULL;
    bool delivered =
        steps && write_ctf(collector, steps, &indexing.error) && build_deliver_index(&indexing);
    if (steps)
        report(collector, steps);
    if (delivered && !collector->reports && json_array_size(query->callbacks) == 0)
        puts(indexing.store.index_path);
    build_end_indexing(&indexing);
    *error = indexing.error;
    return delivered;
}

/* Queries that choose hooks switch the others off. */
static bool is_wanted(const struct tsdlc_query *query, enum tsdlc_hook hook)
{
    return hook == TSDLC_HOOK_MANUAL || !query->hooks || tsdlc_query_has_hook(query, hook);
}

static bool collect(struct collector *collector, struct tsdlc_snippet_error *error)
{
    struct tsdlc_query query = {0};
    char *build_dir = tsdlc_snippet_build_dir(collector->directory, false, error);
    bool good = build_dir && tsdlc_query_read(build_dir, &query, error);
    if (good && is_wanted(&query, collector->hook))
        good = index_tree(collector, build_dir, &query, error);
    else if (good)
        fprintf(stderr, "Not indexing: the queries ask for other hooks than %s.\n",
                tsdlc_snippet_hook_names[collector->hook]);
    tsdlc_query_release(&query);
    free(build_dir);
    return good;
}

static int run(int argc, char **argv)
{
    struct collector collector = {.top = DEFAULT_ROWS};
    struct tsdlc_snippet_error error = {""};
    read_options(&collector, argc, argv);
    bool good = (!collector.against ||
                 build_load_listed_steps(&collector.earlier, collector.against, &error)) &&
                (collector.index ? show_index(&collector, &error) : collect(&collector, &error));
    build_free_steps(&collector.stored);
    build_free_steps(&collector.earlier);
    return good ? CLI_OK : cli_error("%s", error.message);
}

const struct cli_command collect_command = {
    .name = "collect",
    .summary = "index the snippets of a build, run its callbacks, and report on it",
    .arguments = "[OPTION...]",
    .help =
        "Lists the new snippets of a build tree, ours or CMake's, in an index, runs the callbacks\n"
        "that the queries name, and deletes what they were given. If one fails, the snippets stay "
        "for\n"
        "the next index. With no callback, the index's path is printed and the newest 10 are "
        "kept.\n"
        "\n"
        "  --dir DIR       the build tree (default: $TSDLC_INSTRUMENT_DIR, else the working "
        "directory)\n"
        "  --hook HOOK     fire postGenerate, preBuild, postBuild, preCMakeBuild, postCMakeBuild,\n"
        "                  postCMakeInstall, postCMakeWorkflow or postCTest; nothing is done if "
        "the\n"
        "                  queries name hooks, but not this one\n"
        "  --report        print where the time went; with nothing new, in the newest kept index\n"
        "  --against FILE  compare with this index or Google trace (default: the kept index "
        "before)\n"
        "  --top N         rows in each table of the report (default: 10)\n"
        "  --ctf DIR       write the steps as a CTF trace, in a new folder under DIR\n"
        "  --index FILE    index nothing: show this index or Google trace\n",
    .run = run,
};
