/* As in CMake, a value that is unknown, empty or 0 is null. */
#include "tools/build/host.h"

#include "runtime/snippet/text.h"
#include "support/map.h"

#include <stdlib.h>
#include <string.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>
#include <unistd.h>

struct processors {
    struct tsdlc_arena arena;
    struct tsdlc_map fields; /* of /proc/cpuinfo, each as it first appears */
    struct tsdlc_map cores;  /* a key for each package and core */
};

static void read_processors(struct processors *processors)
{
    FILE *file = fopen("/proc/cpuinfo", "re");
    if (!file)
        return;
    struct tsdlc_arena *arena = &processors->arena;
    char *line = NULL;
    size_t capacity_bytes = 0;
    long core[2] = {0};
    while (getline(&line, &capacity_bytes, file) > 0) {
        char *value = strstr(line, ": ");
        if (!value)
            continue;
        value += 2;
        line[strcspn(line, "\t:")] = '\0';
        void **field = tsdlc_map_at_name(arena, &processors->fields, line);
        if (!*field)
            *field = tsdlc_arena_text(arena, value, strcspn(value, "\n"));
        if (strcmp(line, "physical id") == 0)
            core[0] = strtol(value, NULL, 10);
        if (strcmp(line, "core id") == 0) {
            core[1] = strtol(value, NULL, 10);
            *tsdlc_map_at(arena, &processors->cores, core, sizeof core) = processors;
        }
    }
    free(line);
    fclose(file);
}

static const char *field(const struct processors *processors, const char *name)
{
    const char *value = tsdlc_map_get_name(&processors->fields, name);
    return value ? value : "";
}

static void put_text(json_t *host, const char *key, const char *text)
{
    json_object_set_new(host, key,
                        *text && strcmp(text, "0") != 0 ? tsdlc_snippet_text(text) : json_null());
}

static void put_count(json_t *host, const char *key, json_int_t count)
{
    json_object_set_new(host, key, count > 0 ? json_integer(count) : json_null());
}

static const char *vendor_name(const char *vendor)
{
    if (strcmp(vendor, "AuthenticAMD") == 0)
        return "Advanced Micro Devices";
    return strcmp(vendor, "GenuineIntel") == 0 ? "Intel Corporation" : vendor;
}

static void describe_processors(json_t *host)
{
    struct processors processors = {0};
    read_processors(&processors);
    put_text(host, "familyId", field(&processors, "cpu family"));
    put_text(host, "modelId", field(&processors, "model"));
    put_text(host, "modelName", field(&processors, "model name"));
    put_text(host, "processorName", field(&processors, "model name"));
    put_text(host, "processorAPICID", field(&processors, "apicid"));
    put_text(host, "vendorString", field(&processors, "vendor_id"));
    put_text(host, "vendorID", vendor_name(field(&processors, "vendor_id")));
    long logical = sysconf(_SC_NPROCESSORS_ONLN);
    put_count(host, "numberOfLogicalCPU", logical);
    put_count(host, "numberOfPhysicalCPU",
              processors.cores.count ? (long)processors.cores.count : logical);
    put_count(host, "processorCacheSize", strtol(field(&processors, "cache size"), NULL, 10));
    double megahertz = strtod(field(&processors, "cpu MHz"), NULL);
    json_object_set_new(host, "processorClockFrequency",
                        megahertz >= 1 ? json_real(megahertz) : json_null());
    tsdlc_arena_free(&processors.arena);
}

json_t *build_describe_host(void)
{
    json_t *host = json_object();
    struct utsname system = {0};
    uname(&system);
    put_text(host, "OSName", system.sysname);
    put_text(host, "OSRelease", system.release);
    put_text(host, "OSVersion", system.version);
    put_text(host, "OSPlatform", system.machine);
    put_text(host, "hostname", system.nodename);
    json_object_set_new(host, "is64Bits", json_boolean(sizeof(void *) == 8));
    struct sysinfo memory = {0};
    sysinfo(&memory);
    put_count(host, "totalPhysicalMemory", (json_int_t)memory.totalram * memory.mem_unit >> 20);
    put_count(host, "totalVirtualMemory", (json_int_t)memory.totalswap * memory.mem_unit >> 20);
    describe_processors(host);
    return host;
}
