/* read TRACE: prints how many `mixed` events there are, and sums that need each of their values. */
#include "mixed_reader.h"

#include <inttypes.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    struct tsdlc_error error;
    struct mixed_event event;
    struct mixed_reader *reader = argc == 2 ? mixed_reader_open(argv[1], &error) : NULL;
    if (!reader)
        return 2;
    uint64_t count = 0, ids = 0, roots = 0;
    double load = 0;
    int status;
    while ((status = mixed_reader_next(reader, &event, &error)) > 0) {
        if (event.kind == MIXED_UNKNOWN_EVENT)
            continue;
        count++;
        ids += event.as.EVENT.id;
        roots += event.as.EVENT.path[1] == '\0';
        load += event.as.EVENT.load;
    }
    mixed_reader_close(reader);
    printf("%" PRIu64 " %" PRIu64 " %" PRIu64 "\n", count, ids, roots);
    return status < 0 || load <= 0;
}
