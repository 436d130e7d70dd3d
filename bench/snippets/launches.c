/* Times several commands in turn, so that a busy spell falls on all of them alike, and prints the
 * median milliseconds of each.
 *
 * usage: launches RUNS COMMAND... [';' COMMAND...]... */
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    MOST_COMMANDS = 8,
    MOST_RUNS = 4096
};

static double now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static double time_launch(char **argv)
{
    pid_t pid;
    int status;
    double start_ms = now_ms();
    if (!argv[0] || posix_spawn(&pid, argv[0], NULL, NULL, argv, environ) != 0 ||
        waitpid(pid, &status, 0) != pid || status != 0) {
        fputs("a command failed\n", stderr);
        exit(1);
    }
    return now_ms() - start_ms;
}

static int ascending(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

int main(int argc, char **argv)
{
    static double times[MOST_COMMANDS][MOST_RUNS];
    size_t runs = argc > 2 ? strtoul(argv[1], NULL, 10) : 0;
    if (runs == 0 || runs > MOST_RUNS)
        return 2;
    char **commands[MOST_COMMANDS] = {argv + 2};
    size_t count = 1;
    for (int i = 2; i < argc && count < MOST_COMMANDS; i++) {
        if (strcmp(argv[i], ";") == 0) {
            argv[i] = NULL;
            commands[count++] = argv + i + 1;
        }
    }
    for (size_t run = 0; run < runs; run++)
        for (size_t i = 0; i < count; i++)
            times[i][run] = time_launch(commands[i]);
    for (size_t i = 0; i < count; i++) {
        qsort(times[i], runs, sizeof times[i][0], ascending);
        printf("%.4f%c", times[i][runs / 2], i + 1 < count ? ' ' : '\n');
    }
    return 0;
}
