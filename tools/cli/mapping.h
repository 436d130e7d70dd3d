/* What a process has mapped at an address: see /proc/PID/maps in proc(5). */
#ifndef TSDLC_TOOLS_CLI_MAPPING_H
#define TSDLC_TOOLS_CLI_MAPPING_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

struct cli_mapping {
    bool is_shared;
    uint64_t device, inode;
    uint64_t offset_bytes; /* of the address, in the file */
    char path[PATH_MAX];   /* begins with a slash if it is a file's */
};

/* False if nothing is mapped there, or if `maps_path` cannot be read. */
bool cli_find_mapping(const char *maps_path, uint64_t address, struct cli_mapping *mapping);

#endif
