#include "tools/trace/analysis/condition.h"

#include <ctype.h>
#include <errno.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    MAX_DEPTH = 100,
    NO_EXIT = -3
};

/* The exits of a subexpression that lead nowhere yet, if false and if true. Each list is linked
 * through the exits themselves, which are numbered two to a comparison. */
struct exits {
    int32_t first[2], last[2];
};

struct parser {
    struct condition *condition;
    const struct tsdlc_source *source;
    const char *at;
    unsigned depth;
    jmp_buf on_error;
};

static void print_diagnostic(void *context, enum tsdlc_severity severity, const char *text)
{
    (void)context;
    (void)severity;
    fputs(text, stderr);
}

struct tsdlc_diagnostics condition_diagnostics = {.sink = print_diagnostic};

static struct tsdlc_span place_from(const struct parser *parser, const char *start)
{
    return (struct tsdlc_span){parser->source, (uint32_t)(start - parser->source->text),
                               (uint32_t)(parser->at - start)};
}

static _Noreturn void fail(struct parser *parser, const char *start, const char *cause)
{
    tsdlc_diagnose(&condition_diagnostics, TSDLC_SEVERITY_ERROR, place_from(parser, start), "%s",
                   cause);
    longjmp(parser->on_error, 1);
}

static bool is_in_name(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_' || letter == '.';
}

static const char *skip_spaces(struct parser *parser)
{
    while (isspace((unsigned char)*parser->at))
        parser->at++;
    return parser->at;
}

static bool take(struct parser *parser, const char *word)
{
    const size_t len_bytes = strlen(word);
    if (strncasecmp(skip_spaces(parser), word, len_bytes) != 0 ||
        (is_in_name(*word) && is_in_name(parser->at[len_bytes])))
        return false;
    parser->at += len_bytes;
    return true;
}

/* A backslash before any other character stays, for globs. */
static struct scalar parse_text(struct parser *parser)
{
    static const char letters[] = "nrt\\\"'", meanings[] = "\n\r\t\\\"'";
    const char *const start = parser->at++;
    char *text = NULL;
    size_t len_bytes = 0;
    while (*parser->at != *start) {
        char letter = *parser->at;
        if (!letter)
            fail(parser, start, "this text has no closing quote");
        const char *escape = *++parser->at && letter == '\\' ? strchr(letters, *parser->at) : NULL;
        if (escape) {
            letter = meanings[escape - letters];
            parser->at++;
        }
        *TSDLC_APPEND(&parser->condition->arena, text, len_bytes) = letter;
    }
    parser->at++;
    *TSDLC_APPEND(&parser->condition->arena, text, len_bytes) = '\0';
    return (struct scalar){SCALAR_TEXT, .len_bytes = len_bytes - 1, .text = text};
}

static struct scalar parse_number(struct parser *parser)
{
    const char *const start = parser->at, *const digits = start + (*start == '-' || *start == '+');
    char *real_end, *whole_end;
    const double real = strtod(start, &real_end);
    errno = 0;
    const uint64_t size = strtoull(digits, &whole_end, strncasecmp(digits, "0x", 2) ? 10 : 16);
    for (parser->at = real_end; is_in_name(*parser->at);)
        parser->at++;
    if (real_end == start || parser->at != real_end)
        fail(parser, start, "this is not a number; text needs quotes");
    if (whole_end != real_end)
        return (struct scalar){SCALAR_FLOAT, .real = real};
    const bool is_negative = *start == '-' && size;
    if (errno || (is_negative && size - 1 > INT64_MAX))
        fail(parser, start, "this integer does not fit in 64 bits");
    return (struct scalar){SCALAR_INTEGER, is_negative, .bits = is_negative ? -size : size};
}

static void skip_index(struct parser *parser)
{
    const char *const bracket = parser->at++;
    parser->at += strspn(parser->at, "0123456789");
    if (parser->at == bracket + 1 || *parser->at != ']')
        fail(parser, bracket, "an index is a whole number in brackets, as in [0]");
    parser->at++;
}

static uint32_t parse_name(struct parser *parser)
{
    struct condition *condition = parser->condition;
    const char *const start = parser->at;
    while (is_in_name(*parser->at) || *parser->at == '[')
        if (*parser->at == '[')
            skip_index(parser);
        else
            parser->at++;
    const char *name = tsdlc_arena_text(&condition->arena, start, (size_t)(parser->at - start));
    void **index = tsdlc_map_at_name(&condition->arena, &condition->name_indexes, name);
    if (!*index) {
        *(uint32_t *)(*index = TSDLC_NEW(&condition->arena, uint32_t)) = condition->name_count;
        *TSDLC_APPEND(&condition->arena, condition->names, condition->name_count) = name;
    }
    return *(uint32_t *)*index;
}

static struct operand parse_operand(struct parser *parser)
{
    const char *const start = skip_spaces(parser);
    struct operand operand = {0};
    if (*start == '"' || *start == '\'')
        operand.constant = parse_text(parser);
    else if (*start && strchr("0123456789+-.", *start))
        operand.constant = parse_number(parser);
    else if (is_in_name(*start) && !take(parser, "and") && !take(parser, "or"))
        operand.name = parse_name(parser);
    else
        fail(parser, start, "expected a field, a number or text in quotes");
    operand.place = place_from(parser, start);
    return operand;
}

static unsigned parse_operator(struct parser *parser)
{
    static const struct {
        const char *text;
        unsigned orders;
    } operators[] = {{"==", ORDER_EQUAL},
                     {"!=", ORDER_LESS | ORDER_GREATER | ORDER_NONE},
                     {"<=", ORDER_LESS | ORDER_EQUAL},
                     {">=", ORDER_GREATER | ORDER_EQUAL},
                     {"<", ORDER_LESS},
                     {">", ORDER_GREATER},
                     {"=", ORDER_EQUAL},
                     {"~", 0}};
    for (size_t i = 0; i < sizeof operators / sizeof *operators; i++)
        if (take(parser, operators[i].text))
            return operators[i].orders;
    fail(parser, parser->at, "expected one of ==, !=, <, <=, >, >= and ~");
}

static struct exits parse_comparison(struct parser *parser)
{
    struct condition *condition = parser->condition;
    const char *const start = skip_spaces(parser);
    const struct operand left = parse_operand(parser);
    const unsigned orders = parse_operator(parser);
    const struct operand right = parse_operand(parser);
    if (left.constant.kind && right.constant.kind)
        fail(parser, start, "one side of a comparison must be a field");
    if (!orders && right.constant.kind != SCALAR_TEXT)
        fail(parser, start, "~ takes a field and then a glob in quotes");
    const unsigned mirrored = (orders & (ORDER_EQUAL | ORDER_NONE)) |
                              (orders & ORDER_LESS ? ORDER_GREATER : 0) |
                              (orders & ORDER_GREATER ? ORDER_LESS : 0);
    const int32_t exit = (int32_t)condition->comparison_count * 2;
    *TSDLC_APPEND(&condition->arena, condition->comparisons, condition->comparison_count) =
        left.constant.kind ? (struct comparison){right, left, mirrored, {NO_EXIT, NO_EXIT}}
                           : (struct comparison){left, right, orders, {NO_EXIT, NO_EXIT}};
    return (struct exits){{exit, exit + 1}, {exit, exit + 1}};
}

static int32_t *exit_at(struct condition *condition, int32_t exit)
{
    return &condition->comparisons[exit / 2].next[exit % 2];
}

static void lead(struct condition *condition, int32_t exit, int32_t target)
{
    while (exit != NO_EXIT) {
        int32_t *next = exit_at(condition, exit);
        exit = *next;
        *next = target;
    }
}

/* `and` goes on to its right side if its left is true, and `or` if that is false. */
static struct exits join(struct parser *parser, struct exits left, bool goes_on,
                         struct exits (*parse_right)(struct parser *))
{
    lead(parser->condition, left.first[goes_on], (int32_t)parser->condition->comparison_count);
    struct exits both = parse_right(parser);
    *exit_at(parser->condition, left.last[!goes_on]) = both.first[!goes_on];
    both.first[!goes_on] = left.first[!goes_on];
    return both;
}

static struct exits parse_any(struct parser *parser);

static struct exits parse_factor(struct parser *parser)
{
    struct exits exits;
    if (parser->depth++ > MAX_DEPTH)
        fail(parser, parser->at, "parentheses and 'not' nest more than 100 deep");
    if (take(parser, "not") || take(parser, "!")) {
        exits = parse_factor(parser);
        exits = (struct exits){{exits.first[1], exits.first[0]}, {exits.last[1], exits.last[0]}};
    } else if (take(parser, "(")) {
        exits = parse_any(parser);
        if (!take(parser, ")"))
            fail(parser, parser->at, "expected 'and', 'or' or ')'");
    } else {
        exits = parse_comparison(parser);
    }
    parser->depth--;
    return exits;
}

static struct exits parse_all(struct parser *parser)
{
    struct exits exits = parse_factor(parser);
    while (take(parser, "and") || take(parser, "&&"))
        exits = join(parser, exits, true, parse_factor);
    return exits;
}

static struct exits parse_any(struct parser *parser)
{
    struct exits exits = parse_all(parser);
    while (take(parser, "or") || take(parser, "||"))
        exits = join(parser, exits, false, parse_all);
    return exits;
}

static void parse_texts(struct parser *parser, const char *const *texts, size_t count)
{
    struct condition *condition = parser->condition;
    for (size_t i = 0; i < count; i++) {
        struct tsdlc_source *source = TSDLC_NEW(&condition->arena, struct tsdlc_source);
        *source = (struct tsdlc_source){"--where", texts[i], strlen(texts[i])};
        parser->source = source;
        parser->at = texts[i];
        const struct exits exits = parse_any(parser);
        if (*skip_spaces(parser))
            fail(parser, parser->at, "expected 'and', 'or' or the end");
        lead(condition, exits.first[false], CONDITION_FAILS);
        lead(condition, exits.first[true],
             i + 1 < count ? (int32_t)condition->comparison_count : CONDITION_HOLDS);
    }
}

bool condition_parse(struct condition *condition, const char *const *texts, size_t count)
{
    struct parser parser = {.condition = condition};
    if (setjmp(parser.on_error))
        return false;
    parse_texts(&parser, texts, count);
    return true;
}
