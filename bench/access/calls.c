/* A job that is all system calls: each round opens a file, reads it, appends a line to a shared log
 * and closes it. With TABLE, a round reads and rewrites a chance place in that file instead.
 * usage: calls ROUNDS PROCESSES [TABLE] */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static int append_lines(long rounds)
{
    char line[64];
    int log = open("log", O_WRONLY | O_CREAT | O_APPEND, 0666);
    for (long round = 0; round < rounds; round++) {
        int input = open("input", O_RDONLY);
        ssize_t len_bytes = read(input, line, sizeof line);
        if (len_bytes <= 0 || write(log, line, (size_t)len_bytes) < 0 || close(input) != 0)
            return 1;
    }
    return 0;
}

static int rewrite_entries(long rounds, const char *path)
{
    int table = open(path, O_RDWR | O_CREAT, 0666);
    for (long round = 0; round < rounds; round++) {
        struct timespec now, entry;
        clock_gettime(CLOCK_MONOTONIC, &now);
        const off_t offset = now.tv_nsec % 4096 * 8;
        if (pread(table, &entry, sizeof entry, offset) < 0 ||
            pwrite(table, &now, sizeof now, offset) < 0)
            return 1;
    }
    return 0;
}

static int work(long rounds, const char *table)
{
    return table ? rewrite_entries(rounds, table) : append_lines(rounds);
}

int main(int argc, char **argv)
{
    if (argc != 3 && argc != 4)
        return 2;
    long rounds = strtol(argv[1], NULL, 10), process_count = strtol(argv[2], NULL, 10);
    for (long i = 1; i < process_count; i++)
        if (fork() == 0)
            return work(rounds / process_count, argv[3]);
    int has_failed = work(rounds / process_count, argv[3]), status;
    while (wait(&status) > 0)
        has_failed |= status != 0;
    return has_failed;
}
