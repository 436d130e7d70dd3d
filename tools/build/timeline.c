#include "tools/build/timeline.h"

#include "runtime/snippet/paths.h"
#include "runtime/snippet/text.h"
#include "tools/build/lanes.h"
#include "tools/build/timeline_trace.h"
#include "tools/cli/command.h"
#include "tools/cli/trace_writer.h"

#include <stdlib.h>

/* The beginning or the end of a step. */
struct edge {
    int64_t time_us;
    size_t rank; /* keeps the order within a lane where times are equal */
    bool is_end;
    const struct build_step *step;
};

static int earliest_first(const void *left, const void *right)
{
    const struct edge *a = left, *b = right;
    if (a->time_us != b->time_us)
        return a->time_us < b->time_us ? -1 : 1;
    return (a->rank > b->rank) - (a->rank < b->rank);
}

static struct edge *sorted_edges(struct tsdlc_arena *arena, const struct build_steps *steps)
{
    struct build_step **latest_first = build_assign_lanes(arena, steps, BUILD_LANES_DISJOINT);
    struct edge *edges = TSDLC_NEW_ARRAY(arena, struct edge, 2 * steps->count);
    for (size_t i = 0; i < steps->count; i++) {
        const struct build_step *step = latest_first[steps->count - 1 - i];
        edges[2 * i] = (struct edge){step->start_us, 2 * i, false, step};
        edges[2 * i + 1] = (struct edge){step->start_us + step->duration_us, 2 * i + 1, true, step};
    }
    qsort(edges, 2 * steps->count, sizeof *edges, earliest_first);
    return edges;
}

#define ROLE_CASE(role, name)                                                                \
    case role:                                                                               \
        if (edge->is_end)                                                                    \
            TIMELINE_TRACE_TO(stream, build_##name##_end, step->result, step->usage.user_us, \
                              step->usage.system_us, step->usage.peak_memory_kib);           \
        else                                                                                 \
            TIMELINE_TRACE_TO(stream, build_##name##_begin, step->subject, step->target,     \
                              step->usage.pid);                                              \
        break

static void write_edge(struct timeline_stream *stream, const struct edge *edge)
{
    const struct build_step *step = edge->step;
    stream->core.options.tid = step->lane;
    switch (step->role) {
        ROLE_CASE(TSDLC_SNIPPET_CONFIGURE, configure);
        ROLE_CASE(TSDLC_SNIPPET_GENERATE, generate);
        ROLE_CASE(TSDLC_SNIPPET_COMPILE, compile);
        ROLE_CASE(TSDLC_SNIPPET_LINK, link);
        ROLE_CASE(TSDLC_SNIPPET_CUSTOM, custom);
        ROLE_CASE(TSDLC_SNIPPET_INSTALL, install);
        ROLE_CASE(TSDLC_SNIPPET_TEST, test);
        ROLE_CASE(TSDLC_SNIPPET_BUILD, build);
        ROLE_CASE(TSDLC_SNIPPET_CMAKE_BUILD, cmakeBuild);
        ROLE_CASE(TSDLC_SNIPPET_CMAKE_INSTALL, cmakeInstall);
        ROLE_CASE(TSDLC_SNIPPET_CTEST, ctest);
    }
}

static bool write_edges(const char *folder, const struct edge *edges, size_t count)
{
    struct cli_trace_writer writer;
    struct tsdlc_stream_options options;
    struct timeline_stream stream;
    if (!cli_trace_writer_open(&writer, folder, timeline_metadata(), &options))
        return false;
    options.procname = "build";
    writer.time = (uint64_t)edges[0].time_us * 1000;
    if (!timeline_stream_open(&stream, &options))
        return cli_trace_writer_close(&writer, false);
    for (size_t i = 0; i < count; i++) {
        writer.time = (uint64_t)edges[i].time_us * 1000;
        write_edge(&stream, &edges[i]);
    }
    return cli_trace_writer_close(&writer,
                                  timeline_stream_close(&stream) && !timeline_stream_lost(&stream));
}

bool build_write_timeline(const char *directory, const struct build_steps *steps,
                          struct tsdlc_snippet_error *error)
{
    if (!steps->count) {
        cli_warning("there are no steps, so no trace is written to %s", directory);
        return true;
    }
    struct tsdlc_arena arena = {0};
    const struct edge *edges = sorted_edges(&arena, steps);
    struct tsdlc_snippet_stamp stamp = tsdlc_snippet_stamp(edges[0].time_us / 1000);
    bool written = write_edges(tsdlc_arena_format(&arena, "%s/build-%s", directory, stamp.text),
                               edges, 2 * steps->count);
    tsdlc_arena_free(&arena);
    return written || tsdlc_snippet_fail(error, "no trace was written to %s", directory);
}
