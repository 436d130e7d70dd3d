/* A library with a schema of its own, which traces as it is loaded and unloaded too. */
#include "plugin_trace.h"

void trace_value(uint32_t value);

void trace_value(uint32_t value)
{
    PLUGIN_TRACE(plugin, value);
}

static __attribute__((constructor)) void at_load(void)
{
    trace_value(1000);
}

static __attribute__((destructor)) void at_unload(void)
{
    trace_value(2000);
}
