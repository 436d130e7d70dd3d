/* Traces three requests, when TSDLC_OUTPUT names a directory. */
#include "app_trace.h"
#include "load.h"

int main(void)
{
    static const char *const paths[] = {"/", "/login", "/inbox"};
    static const uint8_t body[] = {1, 2, 3, 4};
    for (uint32_t id = 0; id < 3; id++) {
        const char *path = paths[id];
        double load = load_after(id);
        uint16_t n = sizeof body;
        APP_TRACE(http_request, id, path, load, n, body);
    }
    return 0;
}
