#include "runtime/posix/settings.h"

#include "runtime/posix/text.h"

#include <ctype.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    MIN_BUFFER_BYTES = 4096,
    MAX_BUFFER_BYTES = 1 << 30,
    MIN_CAP_BYTES = 64 << 10,
    LOSSLESS_BUFFER_BYTES = 256 << 10,
    HOLDING_BUFFER_BYTES = 4 << 20, /* for the modes that hold many packets */
    DESCRIPTOR_FLUSH_MS = 100
};

static const char *const MODES[] = {"lossless", "discard", "flight", NULL};
static const char *const CLOCKS[] = {"ordered", "monotonic", "unordered", NULL};

/* Each parser gives 0 for text that it cannot take. */
typedef uint64_t parser(const char *text);

static uint64_t parse_word(const char *text, const char *const *words)
{
    for (uint64_t i = 0; words[i]; i++)
        if (strcasecmp(text, words[i]) == 0)
            return i + 1;
    return 0;
}

static uint64_t parse_mode(const char *text)
{
    return parse_word(text, MODES);
}

static uint64_t parse_clock(const char *text)
{
    return parse_word(text, CLOCKS);
}

static uint64_t parse_digits(const char *text, char **rest)
{
    uint64_t value = strtoull(text, rest, 10);
    return isdigit((unsigned char)*text) && value != ULLONG_MAX ? value : 0;
}

static uint64_t parse_count(const char *text)
{
    char *rest;
    uint64_t value = parse_digits(text, &rest);
    return *rest || value > INT_MAX ? 0 : value;
}

static uint64_t parse_size(const char *text)
{
    static const char *const UNITS[] = {"K",  "KB",  "KiB", "M",  "MB",  "MiB", "G",
                                        "GB", "GiB", "T",   "TB", "TiB", NULL};
    char *rest;
    uint64_t value = parse_digits(text, &rest);
    uint64_t shift = (parse_word(rest, UNITS) + 2) / 3 * 10;
    return (*rest && !shift) || value > UINT64_MAX >> shift ? 0 : value << shift;
}

static uint64_t parse_signal(const char *text)
{
    const char *name = strncasecmp(text, "SIG", 3) == 0 ? text + 3 : text;
    for (int number = 1; number < NSIG; number++)
        if (sigabbrev_np(number) && strcasecmp(name, sigabbrev_np(number)) == 0)
            return (uint64_t)number;
    return parse_count(text);
}

/* A set-user-ID program takes no orders from its environment. */
static const char *variable(const char *name)
{
    const char *text = secure_getenv(name);
    return text && *text ? text : NULL;
}

static uint64_t choose(uint64_t given, const char *name, parser *parse, const char *expected,
                       bool *is_valid)
{
    const char *text = given ? NULL : variable(name);
    uint64_t value = text ? parse(text) : given;
    if (text && !value) {
        tsdlc_say(0, "not tracing: %s is '%s', but must be %s", name, text, expected);
        *is_valid = false;
    }
    return value;
}

static bool require(bool condition, const char *rule)
{
    if (!condition)
        tsdlc_say(0, "not tracing: %s", rule);
    return condition;
}

static bool choose_output(struct tsdlc_options *options, int *fd)
{
    *fd = -1;
    if (options->memory)
        return require(!options->output, "both an output and memory are given");
    if (!options->output || !*options->output)
        options->output = variable("TSDLC_OUTPUT");
    if (!options->output)
        return require(false, "no output is given, and TSDLC_OUTPUT is not set");
    if (strncmp(options->output, "fd:", 3) != 0)
        return true;
    *fd = (int)parse_count(options->output + 3);
    return require(*fd || strcmp(options->output, "fd:0") == 0,
                   "the output 'fd:' must be followed by the number of a descriptor");
}

/* Returning from the handler of a fault would only repeat it. */
static bool can_take_snapshot_signal(int number)
{
    return number >= 0 && number < NSIG && number != SIGKILL && number != SIGSTOP &&
           number != SIGSEGV && number != SIGBUS && number != SIGILL && number != SIGFPE;
}

bool tsdlc_settings_complete(struct tsdlc_options *options, int *fd)
{
    static const char SIZE[] = "a number of bytes, such as 65536, 512K or 4M";
    bool is_valid = choose_output(options, fd), is_directory = *fd < 0 && !options->memory;
    options->events = options->events ? options->events : variable("TSDLC_EVENTS");
    options->mode = (enum tsdlc_mode)choose(options->mode, "TSDLC_MODE", parse_mode,
                                            "lossless, discard or flight", &is_valid);
    options->clock = (enum tsdlc_clock)choose(options->clock, "TSDLC_CLOCK", parse_clock,
                                              "ordered, monotonic or unordered", &is_valid);
    options->max_bytes = choose(options->max_bytes, "TSDLC_MAX_SIZE", parse_size, SIZE, &is_valid);
    options->flush_ms = (uint32_t)choose(options->flush_ms, "TSDLC_FLUSH_MS", parse_count,
                                         "a positive number of milliseconds", &is_valid);
    options->snapshot_signal =
        (int)choose((unsigned)options->snapshot_signal, "TSDLC_SNAPSHOT_SIGNAL", parse_signal,
                    "a signal, such as USR2", &is_valid);
    uint64_t buffer = choose(options->buffer_bytes, "TSDLC_BUFFER", parse_size, SIZE, &is_valid);

    options->mode = options->mode ? options->mode : TSDLC_MODE_LOSSLESS;
    if (!buffer)
        buffer =
            options->mode == TSDLC_MODE_LOSSLESS ? LOSSLESS_BUFFER_BYTES : HOLDING_BUFFER_BYTES;
    options->buffer_bytes = (size_t)buffer;
    if (!options->flush_ms && *fd >= 0)
        options->flush_ms = DESCRIPTOR_FLUSH_MS;
    return is_valid &&
           require(options->mode <= TSDLC_MODE_FLIGHT && options->clock <= TSDLC_CLOCK_UNORDERED,
                   "the mode or the clock is unknown") &&
           require(buffer >= MIN_BUFFER_BYTES && buffer <= MAX_BUFFER_BYTES,
                   "the buffer (TSDLC_BUFFER) must be from 4K to 1G") &&
           require(!options->max_bytes || (is_directory && options->max_bytes >= MIN_CAP_BYTES),
                   "a cap on size (TSDLC_MAX_SIZE) must be at least 64K, and needs a directory") &&
           require(can_take_snapshot_signal(options->snapshot_signal),
                   "the snapshot signal must be one that a handler can catch and return from");
}
