#include "tools/trace/analysis/report.h"

#include "tools/trace/export/quoting.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

bool is_json_format(const char *name)
{
    if (strcmp(name, "json") != 0 && strcmp(name, "text") != 0)
        cli_usage_error("--format takes text or json, not '%s'", name);
    return *name == 'j';
}

void losses_add(struct losses *losses, const struct clock_style *clock,
                const struct tsdlc_loss *loss)
{
    if (loss->is_certain)
        *(loss->is_packets ? &losses->packets : &losses->events) += loss->count;
    else
        losses->uncertain++;
    report_loss(clock, loss);
}

void print_losses(const struct losses *losses, uint64_t fault_count, bool is_json)
{
    if (is_json) {
        printf("\"lost_events\":%" PRIu64 ",\"lost_packets\":%" PRIu64
               ",\"uncertain_losses\":%" PRIu64 ",\"faults\":%" PRIu64,
               losses->events, losses->packets, losses->uncertain, fault_count);
        return;
    }
    printf("\nlost: %" PRIu64 " events, %" PRIu64 " packets%s\n", losses->events, losses->packets,
           losses->uncertain ? ", and perhaps events before the first packet" : "");
    if (fault_count)
        printf("damaged parts skipped: %" PRIu64 "\n", fault_count);
}

struct word duration_word(uint64_t ns)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    struct word word;
    double size = (double)ns;
    int unit = 0;
    for (; size >= 999.5 && unit < 3; unit++)
        size /= 1000;
    const int decimals = !unit || size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2;
    snprintf(word.text, sizeof word.text, "%.*f %s", decimals, size, units[unit]);
    return word;
}

struct word time_word(struct clock_style clock, int64_t time_ns)
{
    struct word word;
    *put_time(word.text, &(struct time_writer){.style = clock}, time_ns) = '\0';
    char *space = strchr(word.text, ' ');
    if (space)
        *space = 'T';
    return word;
}

const char *quote_json(struct tsdlc_arena *arena, const char *text, size_t len_bytes)
{
    struct buffer json = buffer_in_memory();
    add_json_text(&json, text, len_bytes);
    const char *quoted = tsdlc_arena_text(arena, json.start, (size_t)(json.next - json.start));
    free(json.start);
    return quoted;
}
