/* Prints the time and the path of each request in the directory `trace`. */
#include "app_reader.h"

#include <inttypes.h>
#include <stdio.h>

int main(void)
{
    struct tsdlc_error error;
    struct app_event event;
    struct app_reader *reader = app_reader_open("trace", &error);
    int status = -1;
    while (reader && (status = app_reader_next(reader, &event, &error)) > 0)
        if (event.kind == APP_EVENT_http_request)
            printf("%" PRId64 " %s\n", event.time_ns, event.as.http_request.path);
    if (status < 0)
        fprintf(stderr, "%s\n", error.message);
    app_reader_close(reader);
    return status < 0;
}
