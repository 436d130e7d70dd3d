/* hosted DIRECTORY [die]: writes the events of a random case through the hosted runtime. */
#include "rnd_trace.h"
#include "tests/harness/check.h"

#undef RND_TRACE_TO
#define RND_TRACE_TO(stream, ...) RND_TRACE(__VA_ARGS__)

static uint64_t now;

static uint64_t read_clock(void *context)
{
    (void)context;
    return now;
}

int main(int argc, char **argv)
{
    CHECK(argc >= 2);
    CHECK(tsdlc_start(&(struct tsdlc_options){.output = argv[1], .read_clock = read_clock}));
#include "write.inc"
    if (argc > 2)
        _Exit(0);
    tsdlc_stop();
    return tsdlc_lost() != 0;
}
