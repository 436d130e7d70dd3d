/* usage: work REQUESTS. Traces four events for each: a span within a span. */
#include "work_trace.h"

#include <stdlib.h>

int main(int argc, char **argv)
{
    const unsigned long count = argc == 2 ? strtoul(argv[1], NULL, 10) : 0;
    for (uint32_t id = 0; id < count; id++) {
        WORK_SPAN(request, id, id % 3 ? "/index.html" : "/api/v1/users/42");
        WORK_SPAN(query);
    }
    return count ? 0 : 2;
}
