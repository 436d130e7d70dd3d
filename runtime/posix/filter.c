/* Which events are on: a list of rules, of which the last that matches decides. */
#include "runtime/posix/settings.h"
#include "runtime/posix/text.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

struct rule {
    struct rule *earlier;
    bool enables, has_level;
    long level;
    char glob[];
};

static struct rule *last_rule;
static bool is_on_by_default = true;

/* The levels are syslog's and LTTng's: a lower number is more severe. */
static bool parse_level(const char *text, long *level)
{
    static const struct {
        const char *name;
        long level;
    } LEVELS[] = {{"emerg", 0},   {"alert", 1},  {"crit", 2}, {"err", 3},   {"error", 3},
                  {"warning", 4}, {"notice", 5}, {"info", 6}, {"debug", 14}};
    for (size_t i = 0; i < sizeof LEVELS / sizeof *LEVELS; i++)
        if (strcasecmp(text, LEVELS[i].name) == 0) {
            *level = LEVELS[i].level;
            return true;
        }
    char *rest;
    *level = strtol(text, &rest, 10);
    return *text && !*rest;
}

static struct rule *parse_rule(const char *text, size_t len, bool enables)
{
    bool is_negated = *text == '-';
    struct rule *rule = calloc(1, sizeof *rule + len + 1);
    if (!rule) {
        tsdlc_say(ENOMEM, "cannot keep an event pattern");
        return NULL;
    }
    memcpy(rule->glob, text + is_negated, len - is_negated);
    rule->enables = enables != is_negated;
    char *at = strrchr(rule->glob, '@');
    rule->has_level = at;
    if (at && !parse_level(at + 1, &rule->level)) {
        tsdlc_say(0,
                  "the level in the event pattern '%s' must be a number, or emerg, alert, crit, "
                  "err, warning, notice, info or debug",
                  rule->glob);
        free(rule);
        return NULL;
    }
    if (at)
        *at = '\0';
    return rule;
}

static void free_rules(struct rule *rule)
{
    for (struct rule *earlier; rule; rule = earlier) {
        earlier = rule->earlier;
        free(rule);
    }
}

static bool hides(const struct rule *later, const struct rule *rule)
{
    return strcmp(later->glob, rule->glob) == 0 &&
           (!later->has_level ||
            (rule->has_level && later->level == rule->level && later->enables == rule->enables));
}

/* So that a program which switches events for ever keeps a short list. */
static void forget_hidden_by(const struct rule *later)
{
    for (struct rule **link = &last_rule, *rule; (rule = *link);)
        if (hides(later, rule)) {
            *link = rule->earlier;
            free(rule);
        } else
            link = &rule->earlier;
}

int tsdlc_filter_add(const char *patterns, bool enables, bool is_whole)
{
    static const char SEPARATORS[] = ", \t\r\n";
    struct rule *first = NULL, *last = NULL;
    int count = 0;
    for (size_t len; *(patterns += strspn(patterns, SEPARATORS)); patterns += len, count++) {
        len = strcspn(patterns, SEPARATORS);
        struct rule *rule = parse_rule(patterns, len, enables);
        if (!rule) {
            free_rules(last);
            return -1;
        }
        rule->earlier = last;
        last = rule;
        first = first ? first : rule;
    }
    if (is_whole) {
        free_rules(last_rule);
        last_rule = NULL;
        is_on_by_default = first && !first->enables;
    }
    for (const struct rule *rule = last; rule; rule = rule->earlier)
        forget_hidden_by(rule);
    if (first) {
        first->earlier = last_rule;
        last_rule = last;
    }
    return count;
}

static bool matches(const struct rule *rule, const struct tsdlc_schema_event *event)
{
    if (rule->has_level &&
        (event->loglevel == TSDLC_NO_LOGLEVEL ||
         (rule->enables ? event->loglevel > rule->level : event->loglevel < rule->level)))
        return false;
    return (rule->has_level && !*rule->glob) || fnmatch(rule->glob, event->name, 0) == 0;
}

int tsdlc_filter_apply(const struct tsdlc_schema *schema, bool is_running, int rule_count)
{
    int match_count = 0;
    for (uint32_t i = 0; i < schema->event_count; i++) {
        const struct rule *rule = last_rule;
        int age = 0;
        for (; rule && !matches(rule, &schema->events[i]); rule = rule->earlier)
            age++;
        match_count += rule && age < rule_count;
        TSDLC_STORE(schema->enabled[i], is_running && (rule ? rule->enables : is_on_by_default));
    }
    return match_count;
}
