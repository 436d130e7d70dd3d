/* `tsdlc instrument`: the launcher. Once its own arguments are accepted, only the command decides
 * how it exits. */
#include "runtime/snippet/content.h"
#include "runtime/snippet/paths.h"
#include "tools/build/capture.h"
#include "tools/build/indexing.h"
#include "tools/build/toolchain.h"
#include "tools/build/words.h"
#include "tools/commands.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The build tree of the build that this launcher runs inside, which fires the build's hooks. */
#define ENCLOSING_BUILD_VARIABLE "TSDLC_INSTRUMENT_BUILD"

/* TSDLC_HOOK_MANUAL stands for none. */
static const struct role_hooks {
    enum tsdlc_hook before;
    enum tsdlc_hook after;
} hooks_of[TSDLC_SNIPPET_ROLES] = {
    [TSDLC_SNIPPET_GENERATE] = {.after = TSDLC_HOOK_POST_GENERATE},
    [TSDLC_SNIPPET_BUILD] = {TSDLC_HOOK_PRE_BUILD, TSDLC_HOOK_POST_BUILD},
    [TSDLC_SNIPPET_CMAKE_BUILD] = {TSDLC_HOOK_PRE_CMAKE_BUILD, TSDLC_HOOK_POST_CMAKE_BUILD},
    [TSDLC_SNIPPET_CMAKE_INSTALL] = {.after = TSDLC_HOOK_POST_CMAKE_INSTALL},
    [TSDLC_SNIPPET_CTEST] = {.after = TSDLC_HOOK_POST_CTEST},
};

struct launcher {
    struct tsdlc_arena arena;
    struct tsdlc_snippet_step step;
    bool has_role;
    char **command;
    struct role_hooks hooks;
};

static enum tsdlc_snippet_role role_argument(const char *name)
{
    int role = tsdlc_snippet_find_name(tsdlc_snippet_role_names, name);
    char valid[256];
    if (role < 0)
        cli_usage_error("there is no role '%s'; the roles are %s", name,
                        tsdlc_snippet_join_names(tsdlc_snippet_role_names, valid, sizeof valid));
    return (enum tsdlc_snippet_role)role;
}

static void check_content(const struct tsdlc_snippet_step *step)
{
    struct tsdlc_snippet_error error = {""};
    json_decref(tsdlc_content_changes(step, &error));
    if (error.message[0])
        cli_usage_error("%s", error.message);
}

static void read_options(struct launcher *launcher, int argc, char **argv)
{
    static const struct option options[] = {
        {"role", required_argument, NULL, 'r'},
        {"dir", required_argument, NULL, 'd'},
        {"target", required_argument, NULL, 't'},
        {"label", required_argument, NULL, 'L'},
        {"config", required_argument, NULL, 'c'},
        {"language", required_argument, NULL, 'l'},
        {"source", required_argument, NULL, 's'},
        {"output", required_argument, NULL, 'o'},
        {"test-name", required_argument, NULL, 'n'},
        {"show-only", no_argument, NULL, 'S'},
        {"project", required_argument, NULL, 'p'},
        {"content", required_argument, NULL, 'C'},
        CLI_HELP_OPTION,
        {0},
    };
    struct tsdlc_arena *arena = &launcher->arena;
    struct tsdlc_snippet_step *step = &launcher->step;
    struct build_words outputs = {0}, labels = {0}, content = {0};
    for (int option; (option = cli_next_option(argc, argv, "+", options)) != -1;) {
        switch (option) {
        case 'r':
            step->role = role_argument(optarg);
            launcher->has_role = true;
            break;
        case 'd':
            step->directory = optarg;
            break;
        case 't':
            step->target = optarg;
            break;
        case 'L':
            build_add_word(arena, &labels, optarg);
            break;
        case 'c':
            step->config = optarg;
            break;
        case 'l':
            step->language = optarg;
            break;
        case 's':
            step->source = optarg;
            break;
        case 'o':
            build_add_word(arena, &outputs, optarg);
            break;
        case 'n':
            step->test_name = optarg;
            break;
        case 'S':
            step->show_only = true;
            break;
        case 'p':
            step->project = optarg;
            break;
        case 'C':
            build_add_word(arena, &content, optarg);
            break;
        }
    }
    if (optind == argc)
        cli_usage_error("a command is needed");
    launcher->command = argv + optind;
    step->outputs = outputs.count ? build_end_words(arena, &outputs) : NULL;
    step->labels = build_end_words(arena, &labels);
    if (content.count) {
        step->content = build_end_words(arena, &content);
        check_content(step);
    }
}

/* As CMake writes it: for people to read, not for a shell. */
static const char *command_text(struct tsdlc_arena *arena, char **argv)
{
    size_t size_bytes = 1;
    for (char **word = argv; *word; word++)
        size_bytes += strlen(*word) + strlen(" \"\"");
    char *text = tsdlc_arena_array(arena, size_bytes, 1);
    char *end = text;
    for (char **word = argv; *word; word++) {
        const char *quote = !**word || strchr(*word, ' ') ? "\"" : "";
        end = stpcpy(end, word == argv ? "" : " ");
        end = stpcpy(stpcpy(stpcpy(end, quote), *word), quote);
    }
    return text;
}

static void complete_step(struct launcher *launcher)
{
    struct tsdlc_snippet_step *step = &launcher->step;
    step->command = command_text(&launcher->arena, launcher->command);
    if (!launcher->has_role && step->test_name)
        step->role = TSDLC_SNIPPET_TEST;
    else if (!launcher->has_role || tsdlc_snippet_makes_target(step->role)) {
        struct tsdlc_snippet_step read =
            build_read_command(&launcher->arena, launcher->command, launcher->has_role);
        step->role = launcher->has_role ? step->role : read.role;
        step->language = step->language ? step->language : read.language;
        step->source = step->source ? step->source : read.source;
        step->outputs = step->outputs ? step->outputs : read.outputs;
        step->compile_trace = read.compile_trace;
    }
}

/* Sends the launchers below to our build tree, and settles which hooks are ours to fire. */
static void enclose_command(struct launcher *launcher)
{
    struct tsdlc_snippet_step *step = &launcher->step;
    struct tsdlc_snippet_error reported_with_the_snippet = {""};
    char *build_dir = tsdlc_snippet_build_dir(step->directory, true, &reported_with_the_snippet);
    if (!build_dir)
        return;
    step->directory = tsdlc_arena_text(&launcher->arena, build_dir, strlen(build_dir));
    free(build_dir);
    setenv(TSDLC_DIR_VARIABLE, step->directory, 1);
    launcher->hooks = hooks_of[step->role];
    if (step->role != TSDLC_SNIPPET_BUILD && step->role != TSDLC_SNIPPET_CMAKE_BUILD)
        return;
    const char *enclosing = getenv(ENCLOSING_BUILD_VARIABLE);
    if (enclosing && strcmp(enclosing, step->directory) == 0)
        launcher->hooks = (struct role_hooks){0};
    setenv(ENCLOSING_BUILD_VARIABLE, step->directory, 1);
}

static void index_for_hook(const char *build_dir, const struct tsdlc_query *query,
                           enum tsdlc_hook hook)
{
    struct build_indexing indexing = {.build_dir = build_dir, .query = query, .hook = hook};
    if (build_begin_indexing(&indexing))
        build_deliver_index(&indexing);
    build_end_indexing(&indexing);
    if (indexing.error.message[0])
        cli_warning("hook %s: %s", tsdlc_snippet_hook_names[hook], indexing.error.message);
}

/* In a process of its own, so that no fault there touches the build's status or its input. With a
 * bad query, which the snippet reports, nothing is indexed: a callback could miss its data. */
static void fire_hook(const char *build_dir, enum tsdlc_hook hook)
{
    if (hook == TSDLC_HOOK_MANUAL)
        return;
    struct tsdlc_query query;
    struct tsdlc_snippet_error reported_with_the_snippet = {""};
    if (tsdlc_query_read(build_dir, &query, &reported_with_the_snippet) &&
        tsdlc_query_has_hook(&query, hook)) {
        pid_t pid = fork();
        if (pid == 0) {
            dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
            index_for_hook(build_dir, &query, hook);
            _exit(0);
        }
        if (pid < 0 || build_wait((struct build_process){.pid = pid}).result != 0)
            cli_warning("hook %s did not finish", tsdlc_snippet_hook_names[hook]);
    }
    tsdlc_query_release(&query);
}

static struct build_outcome run_and_record(const struct launcher *launcher)
{
    const char *const *argv = (const char *const *)launcher->command;
    int write_errno = 0;
    struct tsdlc_snippet *snippet = tsdlc_snippet_begin(&launcher->step);
    struct build_outcome outcome =
        build_wait(tsdlc_snippet_wants_output(snippet)
                       ? build_run_captured(argv, snippet,
                                            launcher->step.role == TSDLC_SNIPPET_TEST, &write_errno)
                       : build_start(argv, NULL, true));
    if (outcome.start_errno)
        cli_error("cannot run %s: %s", argv[0], strerror(outcome.start_errno));
    /* The command would have met this failure itself, had it written directly. */
    if (write_errno) {
        cli_error("cannot pass on the output of %s: %s", argv[0], strerror(write_errno));
        outcome.result = outcome.result ? outcome.result : CLI_BAD_INPUT;
    }
    struct tsdlc_snippet_error error;
    tsdlc_snippet_set_usage(snippet, &outcome.usage);
    if (tsdlc_snippet_end(snippet, outcome.result, &error) != 0)
        cli_warning("%s", error.message);
    build_stop_forwarding();
    return outcome;
}

static int run(int argc, char **argv)
{
    struct launcher launcher = {0};
    read_options(&launcher, argc, argv);
    complete_step(&launcher);
    build_shield_signals();
    if (!tsdlc_snippet_makes_target(launcher.step.role))
        enclose_command(&launcher);
    fire_hook(launcher.step.directory, launcher.hooks.before);
    struct build_outcome outcome = run_and_record(&launcher);
    if (outcome.usage.signal)
        build_die_by(outcome.usage.signal);
    fire_hook(launcher.step.directory, launcher.hooks.after);
    tsdlc_arena_free(&launcher.arena);
    return outcome.result;
}

const struct cli_command instrument_command = {
    .name = "instrument",
    .summary = "run a command of a build and record what it cost",
    .arguments = "[OPTION...] -- COMMAND [ARGUMENT...]",
    .help =
        "Runs COMMAND, writes a snippet as in cmake-instrumentation(7), and exits as COMMAND did.\n"
        "For a compiler, linker or archiver, what the options leave out is read from its "
        "arguments:\n"
        "\n"
        "  tsdlc instrument --role build -- make CC='tsdlc instrument -- cc'\n"
        "\n"
        "  --role ROLE          compile, link, custom, install, test, configure, generate, build,\n"
        "                       cmakeBuild, cmakeInstall or ctest\n"
        "  --dir DIR            the build tree, for launchers below too (default:\n"
        "                       $TSDLC_INSTRUMENT_DIR, else the working directory)\n"
        "  --target NAME        the target (for compile and link, default: the first output's "
        "stem)\n"
        "  --label LABEL        a label of the target; may be repeated\n"
        "  --output FILE        a file that the step makes; may be repeated\n"
        "  --source FILE        the file that is compiled\n"
        "  --language NAME      C, C++, ...\n"
        "  --config NAME        Debug, Release, ...\n"
        "  --test-name NAME     for the role test, which it implies (default: the command)\n"
        "  --show-only          for the role ctest: tests are only listed\n"
        "  --project NAME       for the content file (default: the build tree's name)\n"
        "  --content NAME=JSON  a custom value for the content file; may be repeated\n",
    .run = run,
};
