#include "tools/cli/progress.h"

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum {
    FIRST_DELAY_MS = 1000,
    REFRESH_MS = 200
};

static int64_t next_ms;
static bool is_shown;

void cli_progress(const char *activity, uint64_t done, uint64_t total)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    int64_t now_ms = (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
    if (next_ms == 0)
        next_ms = isatty(STDERR_FILENO) ? now_ms + FIRST_DELAY_MS : INT64_MAX;
    if (now_ms < next_ms)
        return;
    next_ms = now_ms + REFRESH_MS;
    is_shown = true;
    if (total)
        fprintf(stderr, "\r%s: %.0f%%\033[K", activity, 100.0 * (double)done / (double)total);
    else
        fprintf(stderr, "\r%s: %" PRIu64 "\033[K", activity, done);
}

void cli_progress_clear(void)
{
    if (is_shown)
        fputs("\r\033[K", stderr);
    is_shown = false;
}
