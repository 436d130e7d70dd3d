#include "tools/cli/lost_mapping.h"

#include "tools/cli/command.h"
#include "tools/cli/mapping.h"
#include "tools/cli/progress.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static void report(const char *path, uint64_t offset_bytes)
{
    struct stat status;
    cli_progress_clear();
    if (stat(path, &status) == 0 && (uint64_t)status.st_size <= offset_bytes)
        cli_error("%s: byte %" PRIu64 ": the file was cut to %jd bytes while it was being read",
                  path, offset_bytes, (intmax_t)status.st_size);
    else
        cli_error("%s: byte %" PRIu64 ": the file changed while it was being read, or its disk "
                  "failed",
                  path, offset_bytes);
}

/* The fault is a load from a trace, which the allocator never makes. So this handler, unlike most,
 * may use the C library. */
static void on_bus_error(int number, siginfo_t *info, void *context)
{
    (void)context;
    static atomic_flag is_ending = ATOMIC_FLAG_INIT;
    while (atomic_flag_test_and_set(&is_ending))
        pause();
    flockfile(stdout); /* another thread may be in the middle of a line */
    struct cli_mapping mapping;
    if (info->si_code == BUS_ADRERR &&
        cli_find_mapping("/proc/self/maps", (uintptr_t)info->si_addr, &mapping) &&
        mapping.path[0] == '/') {
        report(mapping.path, mapping.offset_bytes);
        exit(CLI_BAD_INPUT);
    }
    signal(number, SIG_DFL);
    raise(number);
}

void cli_report_lost_mappings(void)
{
    cli_catch_signal(SIGBUS, on_bus_error);
}
