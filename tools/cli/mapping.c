#include "tools/cli/mapping.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysmacros.h>

static bool take_line(const char *line, uint64_t address, struct cli_mapping *mapping)
{
    uint64_t start, end, offset;
    unsigned major, minor;
    char sharing;
    int path_at;
    if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %*3c%c %" SCNx64 " %x:%x %" SCNu64 " %n", &start,
               &end, &sharing, &offset, &major, &minor, &mapping->inode, &path_at) != 7 ||
        address < start || address >= end)
        return false;
    const char *path = line + path_at;
    mapping->is_shared = sharing == 's';
    mapping->device = makedev(major, minor);
    mapping->offset_bytes = address - start + offset;
    snprintf(mapping->path, sizeof mapping->path, "%.*s", (int)strcspn(path, "\n"), path);
    return true;
}

bool cli_find_mapping(const char *maps_path, uint64_t address, struct cli_mapping *mapping)
{
    FILE *maps = fopen(maps_path, "re");
    if (!maps)
        return false;
    char *line = NULL;
    size_t room_bytes = 0;
    bool is_found = false;
    while (!is_found && getline(&line, &room_bytes, maps) > 0)
        is_found = take_line(line, address, mapping);
    free(line);
    fclose(maps);
    return is_found;
}
