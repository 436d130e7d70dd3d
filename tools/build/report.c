/* A whole run (of make, or of all tests) holds other steps, so it counts towards the elapsed time
 * and its own role, and is left out of everything that adds work up. */
#include "tools/build/report.h"

#include "support/map.h"

#include <stdlib.h>
#include <string.h>

enum {
    NAME_BYTES = 72,
    TIME_SLICES = 12,
    BAR_COLUMNS = 40
};

/* A row: one step, or all with one name. Times are in microseconds. */
struct row {
    const char *name;
    size_t steps;
    size_t failures;
    double time;
    double cpu_time;
    int64_t peak_memory_kib;
    size_t steps_with_usage;
    size_t earlier_steps;
    double earlier_time;
};

struct table {
    struct row **rows;
    size_t count;
    struct tsdlc_map by_name;
};

struct summary {
    struct row work;
    int64_t start_us;
    int64_t end_us;
};

struct report {
    struct tsdlc_arena arena;
    const struct build_steps *steps;
    size_t top;
};

static bool is_work(const struct build_step *step)
{
    return !tsdlc_snippet_is_whole_run(step->role);
}

static void add_step(struct row *row, const struct build_step *step)
{
    row->steps++;
    row->failures += step->result != 0;
    row->time += (double)step->duration_us;
    if (!step->has_usage)
        return;
    row->steps_with_usage++;
    row->cpu_time += (double)(step->usage.user_us + step->usage.system_us);
    if (step->usage.peak_memory_kib > row->peak_memory_kib)
        row->peak_memory_kib = step->usage.peak_memory_kib;
}

static struct row *new_row(struct report *report, struct table *table, const char *name)
{
    struct row *row = TSDLC_NEW(&report->arena, struct row);
    row->name = name;
    *TSDLC_APPEND(&report->arena, table->rows, table->count) = row;
    return row;
}

static struct row *row_named(struct report *report, struct table *table, const char *name)
{
    void **slot = tsdlc_map_at_name(&report->arena, &table->by_name, name);
    if (!*slot)
        *slot = new_row(report, table, name);
    return *slot;
}

static struct summary summarise(const struct build_steps *steps)
{
    struct summary summary = {.start_us = steps->count ? INT64_MAX : 0};
    for (const struct build_step *step = steps->items; step < steps->items + steps->count; step++) {
        if (is_work(step))
            add_step(&summary.work, step);
        if (step->start_us < summary.start_us)
            summary.start_us = step->start_us;
        if (step->start_us + step->duration_us > summary.end_us)
            summary.end_us = step->start_us + step->duration_us;
    }
    return summary;
}

static double elapsed(const struct summary *summary)
{
    return (double)(summary->end_us - summary->start_us);
}

/* A source is named from the build tree, so that two checkouts compare. */
static const char *short_name(struct report *report, const struct build_step *step,
                              const char *build_dir)
{
    const char *source = step->subject;
    if (step->role != TSDLC_SNIPPET_COMPILE || source[0] != '/' || !build_dir)
        return build_step_name(&report->arena, step);
    size_t shared = 0;
    for (size_t i = 0; source[i] && (i == 0 || build_dir[i - 1] == source[i - 1]); i++)
        if (source[i] == '/' && (build_dir[i] == '/' || !build_dir[i]))
            shared = i;
    if (shared == 0)
        return build_step_name(&report->arena, step);
    const char *name = source + shared + 1;
    for (const char *rest = build_dir + shared; *rest; rest++)
        if (*rest == '/')
            name = tsdlc_arena_format(&report->arena, "../%s", name);
    return tsdlc_arena_format(&report->arena, "compile: %s", name);
}

static bool continues_character(char byte)
{
    return (byte & 0xC0) == 0x80;
}

/* Controls, C1 among them, would act on the terminal. */
static void print_plain(const char *text, const char *end)
{
    for (const char *at = text; at < end; at++) {
        unsigned char byte = (unsigned char)*at;
        bool is_c1 = byte == 0xC2 && (unsigned char)at[1] < 0xA0;
        putchar(byte < ' ' || byte == 0x7F || is_c1 ? '?' : byte);
        at += is_c1;
    }
}

/* Both ends of a long path or command say more than its middle. */
static void print_name(const char *name)
{
    const char *end = name + strlen(name);
    if (end - name > NAME_BYTES) {
        const char *head_end = name + NAME_BYTES / 3;
        while (continues_character(*head_end))
            head_end++;
        print_plain(name, head_end);
        fputs("...", stdout);
        for (name = end - (NAME_BYTES - NAME_BYTES / 3 - 3); continues_character(*name);)
            name++;
    }
    print_plain(name, end);
}

static double seconds(double time_us)
{
    return time_us / 1e6;
}

static double change(const struct row *row)
{
    return row->time - row->earlier_time;
}

static int descending(double a, double b, const struct row *first, const struct row *second)
{
    return a != b ? (a < b) - (a > b) : strcmp(first->name, second->name);
}

static int slowest_first(const void *left, const void *right)
{
    const struct row *a = *(struct row *const *)left, *b = *(struct row *const *)right;
    return descending(a->time, b->time, a, b);
}

static int most_changed_first(const void *left, const void *right)
{
    const struct row *a = *(struct row *const *)left, *b = *(struct row *const *)right;
    return descending(change(a) * change(a), change(b) * change(b), a, b);
}

static void print_row(const struct row *row)
{
    printf("%10.3f", seconds(row->time));
    if (row->steps_with_usage == row->steps)
        printf("%10.3f%10.1f", seconds(row->cpu_time), (double)row->peak_memory_kib / 1024);
    else
        printf("%10s%10s", "-", "-");
    printf("%7zu  ", row->steps);
    print_name(row->name);
    if (row->failures)
        printf(row->steps > 1 ? " (%zu failed)" : " (failed)", row->failures);
    putchar('\n');
}

static void print_rest(size_t count, size_t top)
{
    if (count > top)
        printf("%39s... and %zu more\n", "", count - top);
}

static void print_table(const char *title, struct table *table, size_t top)
{
    if (!table->count)
        return;
    qsort(table->rows, table->count, sizeof *table->rows, slowest_first);
    printf("\n%s\n%10s%10s%10s%7s\n", title, "time, s", "CPU, s", "peak, MiB", "steps");
    for (size_t i = 0; i < table->count && i < top; i++)
        print_row(table->rows[i]);
    print_rest(table->count, top);
}

static void print_tables(struct report *report)
{
    const struct build_steps *all = report->steps;
    struct table steps = {0}, targets = {0}, roles = {0};
    for (const struct build_step *step = all->items; step < all->items + all->count; step++) {
        add_step(row_named(report, &roles, step->role_name), step);
        if (is_work(step))
            add_step(new_row(report, &steps, short_name(report, step, all->build_dir)), step);
        if (*step->target)
            add_step(row_named(report, &targets, step->target), step);
    }
    print_table("Slowest steps", &steps, report->top);
    print_table("Time by target", &targets, report->top);
    print_table("Time by role", &roles, SIZE_MAX);
}

/* How many steps were running, on average, between two times. */
static double running_between(const struct build_steps *steps, int64_t origin_us, double from,
                              double to)
{
    double busy = 0;
    for (const struct build_step *step = steps->items; step < steps->items + steps->count; step++) {
        double start = (double)(step->start_us - origin_us);
        double end = start + (double)step->duration_us;
        double overlap = (end < to ? end : to) - (start > from ? start : from);
        if (is_work(step) && overlap > 0)
            busy += overlap;
    }
    return busy / (to - from);
}

static void print_parallelism(const struct build_steps *steps, const struct summary *summary)
{
    if (summary->work.time == 0)
        return;
    double slice = elapsed(summary) / TIME_SLICES;
    double running[TIME_SLICES];
    double most = 1;
    for (int i = 0; i < TIME_SLICES; i++) {
        running[i] = running_between(steps, summary->start_us, i * slice, (i + 1) * slice);
        most = running[i] > most ? running[i] : most;
    }
    printf("\nParallelism over time\n%10s%10s\n", "from, s", "running");
    for (int i = 0; i < TIME_SLICES; i++) {
        printf("%10.3f%10.1f", seconds(i * slice), running[i]);
        for (int column = 0; column + 0.5 < running[i] / most * BAR_COLUMNS; column++)
            fputs(column ? "#" : "  #", stdout);
        putchar('\n');
    }
}

static void print_change(const struct row *row)
{
    printf("%10.3f%10.3f%+10.3f", seconds(row->earlier_time), seconds(row->time),
           seconds(change(row)));
    if (!row->earlier_steps || !row->steps)
        printf("%7s  ", row->steps ? "new" : "gone");
    else if (row->earlier_time > 0)
        printf("%+6.0f%%  ", 100 * change(row) / row->earlier_time);
    else
        printf("%9s", "");
    print_name(row->name);
    putchar('\n');
}

static void print_total_change(const char *name, double earlier_time, double time)
{
    print_change(&(struct row){
        .name = name, .steps = 1, .time = time, .earlier_steps = 1, .earlier_time = earlier_time});
}

static void print_changes(struct report *report, const struct summary *now,
                          const struct build_steps *earlier)
{
    const struct build_steps *all = report->steps;
    const char *earlier_dir = earlier->build_dir ? earlier->build_dir : all->build_dir;
    struct table table = {0};
    for (const struct build_step *step = all->items; step < all->items + all->count; step++)
        if (is_work(step))
            add_step(row_named(report, &table, short_name(report, step, all->build_dir)), step);
    for (const struct build_step *step = earlier->items; step < earlier->items + earlier->count;
         step++) {
        if (!is_work(step))
            continue;
        struct row *row = row_named(report, &table, short_name(report, step, earlier_dir));
        row->earlier_steps++;
        row->earlier_time += (double)step->duration_us;
    }
    struct summary before = summarise(earlier);
    printf("\nChange against %s\n%10s%10s%10s\n", earlier->origin, "before, s", "now, s", "change");
    print_total_change("elapsed", elapsed(&before), elapsed(now));
    print_total_change("all steps", before.work.time, now->work.time);
    if (table.count)
        qsort(table.rows, table.count, sizeof *table.rows, most_changed_first);
    for (size_t i = 0; i < table.count && i < report->top; i++)
        print_change(table.rows[i]);
    print_rest(table.count, report->top);
}

void build_print_report(const struct build_steps *steps, const struct build_steps *earlier,
                        size_t top)
{
    struct report report = {.steps = steps, .top = top};
    struct summary summary = summarise(steps);
    const struct row *work = &summary.work;
    printf(
        "Report on %s\nsteps %zu, failed %zu, elapsed %.3f s, in steps %.3f s, parallelism %.1f\n",
        steps->origin, work->steps, work->failures, seconds(elapsed(&summary)), seconds(work->time),
        elapsed(&summary) > 0 ? work->time / elapsed(&summary) : 0);
    print_tables(&report);
    print_parallelism(steps, &summary);
    if (earlier)
        print_changes(&report, &summary, earlier);
    tsdlc_arena_free(&report.arena);
}
