/* `tsdlc access diff`. */
#include "tools/access/diff/diff.h"

#include "tools/access/commands.h"

#include <inttypes.h>
#include <pthread.h>
#include <string.h>

enum {
    DEFAULT_TOP = 10
};

/* The work on one run, which has a thread to itself. */
struct half {
    struct diff *diff;
    unsigned run;
    bool is_loaded;
    struct pairs pairs;
};

static void *load(void *context)
{
    struct half *half = context;
    half->is_loaded = run_load(&half->diff->runs[half->run], half->run == RUN_B);
    return NULL;
}

static void *search(void *context)
{
    struct half *half = context;
    search_pairs(half->diff, half->run, &half->pairs);
    return NULL;
}

static void do_both(void *(*work)(void *), struct half *halves)
{
    pthread_t thread;
    bool has_thread = pthread_create(&thread, NULL, work, &halves[RUN_A]) == 0;
    work(&halves[RUN_B]);
    if (has_thread)
        pthread_join(thread, NULL);
    else
        work(&halves[RUN_A]);
}

static bool can_line_up(const struct run *run, const struct run *other)
{
    if (run->is_recorded && !other->is_recorded)
        return !cli_error(
            "%s was recorded by tsdlc and %s was not, so their threads cannot be lined up",
            run->path, other->path);
    if (run->is_recorded && run->from)
        return !cli_error("%s begins at event %" PRIu64
                          ", and lacks the start of its processes, by "
                          "which they are lined up: record it without --from",
                          run->path, run->from);
    if (!run->is_whole && run->last_event < other->from)
        return !cli_error("%s stops at event %" PRIu64 ", before %s begins at %" PRIu64, run->path,
                          run->last_event, other->path, other->from);
    return true;
}

static bool compare(struct diff *diff, uint64_t outcome)
{
    struct half halves[] = {{.diff = diff, .run = RUN_A}, {.diff = diff, .run = RUN_B}};
    const struct run *a = &diff->runs[RUN_A], *b = &diff->runs[RUN_B];
    do_both(load, halves);
    if (!halves[RUN_A].is_loaded || !halves[RUN_B].is_loaded || !can_line_up(a, b) ||
        !can_line_up(b, a))
        return false;
    (a->is_recorded ? align_recorded : align_hermit)(diff);
    if (outcome == NEVER)
        rank_set_outcome(diff, RUN_A, NEVER);
    if (!rank_set_outcome(diff, RUN_B, outcome))
        return !cli_error("%s has no call or signal at event %" PRIu64, b->path, outcome);
    do_both(search, halves);
    diff->pairs = halves[RUN_B].pairs;
    for (size_t i = 0; i < halves[RUN_A].pairs.list.count; i++)
        rank_keep(&diff->pairs, &halves[RUN_A].pairs.list.items[i]);
    free(halves[RUN_A].pairs.list.items);
    index_free(&halves[RUN_A].pairs.groups);
    rank_sort(diff);
    return true;
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {{"format", required_argument, NULL, 'f'},
                                            {"top", required_argument, NULL, 't'},
                                            {"outcome", required_argument, NULL, 'e'},
                                            CLI_HELP_OPTION,
                                            {0}};
    const char *format = "text";
    uint64_t top = DEFAULT_TOP, outcome = NEVER;
    for (int option; (option = cli_next_option(argc, argv, "", options)) != -1;) {
        if (option == 'f')
            format = optarg;
        else if (option == 't')
            top = cli_count_argument("--top", optarg);
        else
            outcome = cli_count_argument("--outcome", optarg);
    }
    if (strcmp(format, "text") != 0 && strcmp(format, "json") != 0)
        cli_usage_error("--format takes text or json, not '%s'", format);
    if (argc - optind != RUN_COUNT)
        cli_usage_error("two traces are needed");
    if (strcmp(argv[optind], "-") == 0 && strcmp(argv[optind + 1], "-") == 0)
        cli_usage_error("only one of the traces can be standard input");
    struct diff diff = {
        .runs = {{argv[optind], .outcome = NEVER}, {argv[optind + 1], .outcome = NEVER}},
        .divergence = {NONE, NONE},
        .split_event = NEVER};
    bool is_same = compare(&diff, outcome);
    if (is_same) {
        size_t count = diff.pairs.list.count;
        (strcmp(format, "json") == 0 ? report_json : report_text)(
            &diff, top && top < count ? (size_t)top : count);
        is_same = !diff_has_race(&diff) && !diff_diverges(&diff) && diff.runs[RUN_A].is_whole &&
                  diff.runs[RUN_B].is_whole;
    }
    run_free(&diff.runs[RUN_A]);
    run_free(&diff.runs[RUN_B]);
    free(diff.pairs.list.items);
    return is_same ? CLI_OK : CLI_BAD_INPUT;
}

const struct cli_command access_diff_command = {
    .name = "diff",
    .summary = "name the operations that swapped between two runs",
    .arguments = "[OPTION...] A B",
    .help = "Lines up two traces of one command, of which B is the one that failed. Lists the\n"
            "conflicting pairs of calls whose order differs, likeliest cause first, and then the\n"
            "first point where the runs diverge. Exits 1 if the runs differ by more than routine\n"
            "synchronisation, or if a trace is incomplete.\n"
            "\n"
            "  --format text|json\n"
            "  --top N          show N pairs (10); 0 shows all\n"
            "  --outcome EVENT  the event of B at which the failure shows; by default, the first\n"
            "                   failing exit or signal that the other run lacks\n",
    .run = run,
};
