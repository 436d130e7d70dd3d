#include "tools/cli/command.h"
#include "tools/trace/buffer.h"
#include "tools/trace/filter.h"

#include <fnmatch.h>
#include <stdlib.h>

struct name_filter {
    struct trace_filter filter;
    const char *const *globs;
    size_t glob_count;
};

static bool prepare(struct trace_filter *filter, const struct tsdlc_reader *reader, bool is_final)
{
    struct name_filter *names = (struct name_filter *)filter;
    const uint32_t count = tsdlc_reader_event_count(reader);
    free(filter->may_accept);
    filter->may_accept = must_allocate(count, sizeof *filter->may_accept);
    for (const char *const *glob = names->globs; glob < names->globs + names->glob_count; glob++) {
        bool has_match = false;
        for (uint32_t i = 0; i < count; i++) {
            const char *name = tsdlc_reader_event(reader, i)->name;
            if (strcmp(*glob, name) == 0 || fnmatch(*glob, name, 0) == 0)
                has_match = filter->may_accept[i] = true;
        }
        if (!has_match && is_final)
            cli_warning("the metadata has no event whose name matches '%s'", *glob);
    }
    return true;
}

static bool accepts(const struct trace_filter *filter, struct tsdlc_reader *reader,
                    const struct tsdlc_record *record)
{
    (void)reader;
    return filter->may_accept[record->event->index];
}

static void release(struct trace_filter *filter)
{
    free(filter->may_accept);
    free(filter);
}

struct trace_filter *filter_by_name(const char *const *globs, size_t count)
{
    struct name_filter *names = must_allocate(1, sizeof *names);
    *names = (struct name_filter){{prepare, accepts, release, NULL, NULL}, globs, count};
    return &names->filter;
}
