#include "runtime/snippet/measure.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static double kib_after(const char *meminfo, const char *label)
{
    const char *line = strstr(meminfo, label);
    return line ? (double)strtoll(line + strlen(label), NULL, 10) : 0;
}

struct tsdlc_host_sample tsdlc_snippet_sample_host(void)
{
    struct tsdlc_host_sample sample = {0};
    if (getloadavg(&sample.load_average, 1) != 1)
        sample.load_average = -1;
    int fd = open("/proc/meminfo", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return sample;
    char first_lines[256] = "";
    if (read(fd, first_lines, sizeof first_lines - 1) > 0)
        sample.memory_used_kib =
            kib_after(first_lines, "MemTotal:") - kib_after(first_lines, "MemAvailable:");
    close(fd);
    return sample;
}

static int64_t microseconds(struct timeval time)
{
    return (int64_t)time.tv_sec * 1000000 + time.tv_usec;
}

void tsdlc_snippet_add_rusage(struct tsdlc_snippet_usage *usage, const struct rusage *more)
{
    usage->user_us += microseconds(more->ru_utime);
    usage->system_us += microseconds(more->ru_stime);
    if (more->ru_maxrss > usage->peak_memory_kib)
        usage->peak_memory_kib = more->ru_maxrss;
}

struct tsdlc_snippet_usage tsdlc_snippet_own_usage(void)
{
    struct tsdlc_snippet_usage usage = {.pid = getpid()};
    struct rusage part;
    if (getrusage(RUSAGE_SELF, &part) == 0)
        tsdlc_snippet_add_rusage(&usage, &part);
    if (getrusage(RUSAGE_CHILDREN, &part) == 0)
        tsdlc_snippet_add_rusage(&usage, &part);
    return usage;
}
