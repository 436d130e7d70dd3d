/* read TRACE: checks each value of a random case. With IS_BY_NAME, the reader's schema has a field
 * that the trace lacks, so every event must have gone through the interpreter; else none may. */
#include "rnd_reader.h"
#include "tsdlc/typed.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct rnd_reader *reader;
static struct rnd_event event;
static struct tsdlc_error error;

static void check(bool holds, const char *what, int line)
{
    if (holds)
        return;
    fprintf(stderr, "line %d: not so: %s\n%s\n", line, what, error.message);
    exit(1);
}
#define CHECK(condition) check(condition, #condition, __LINE__)

static void next_event(enum rnd_event_kind kind, int64_t time_ns)
{
    CHECK(rnd_reader_next(reader, &event, &error) == 1);
    CHECK(event.kind == kind && event.time_ns == time_ns);
    const struct tsdlc_typed_reader *typed = (const struct tsdlc_typed_reader *)reader;
    CHECK((typed->bindings[event.record->event->index].decoder == NULL) == IS_BY_NAME);
}

int main(int argc, char **argv)
{
    CHECK(argc == 2 && (reader = rnd_reader_open(argv[1], &error)) != NULL);
#include "read.inc"
    CHECK(rnd_reader_next(reader, &event, &error) == 0);
    rnd_reader_close(reader);
    return 0;
}
