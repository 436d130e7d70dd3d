/* Runs a job over the selected events, on every core and yet in order.
 *
 * The events are cut into shares. A worker visits the events of one share, in parallel with other
 * workers, and then waits for its turn to deliver: that happens for one share at a time, in the
 * order of the shares. In its turn, the share's losses and faults go to stderr and the text that it
 * left in its buffer goes to stdout. A full buffer has a share deliver early, and again later. */
#ifndef TSDLC_TOOLS_TRACE_SCAN_H
#define TSDLC_TOOLS_TRACE_SCAN_H

#include "tools/trace/buffer.h"
#include "tools/trace/selection.h"

/* Each function may be NULL. Only `visit` runs on several threads at once. */
struct scan_job {
    const char *activity; /* for the line of progress */
    void *context;
    /* Without it, shares go stream by stream, which is faster. Each stream stays in order. */
    bool needs_order;
    unsigned max_threads; /* unless --threads asks for more; 0 for no limit */
    /* Gives a worker's own state, which the functions below are handed; or else they get `context`.
     * `reader` is the one that its events come from, and `out` its buffer. */
    void *(*start)(void *context, struct tsdlc_reader *reader, struct buffer *out);
    void (*visit)(void *worker, const struct tsdlc_record *record);
    /* Before the buffer is written. It may change the text, and add BUFFER_SLACK_BYTES / 2;
     * or add more by buffer_room, which may call it again. */
    void (*deliver)(void *worker);
    void (*stop)(void *worker);
    /* Hears of each loss in its turn, in place of the warning on stderr. */
    void (*on_loss)(void *context, const struct tsdlc_loss *loss);
};

struct scan_result {
    uint64_t event_count; /* that passed the filters */
    uint64_t fault_count;
    bool is_output_closed; /* by its reader, which is no fault, or by an error, which is */
};

/* Reads `reader` to its end, and adds to `result`. */
void scan_reader(const struct selection *selection, struct tsdlc_reader *reader,
                 const struct scan_job *job, struct scan_result *result);

/* Opens the selection, scans it and closes it. If it is growing, that goes on until a signal, --end
 * or a closed output stops it, with new workers for each look at the traces. Gives the exit status.
 */
int scan_selection(struct selection *selection, const struct scan_job *job,
                   struct scan_result *result);

/* The usual warning, in Babeltrace's words. */
void report_loss(const struct clock_style *clock, const struct tsdlc_loss *loss);

#endif
