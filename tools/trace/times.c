#include "tools/trace/times.h"

#include <ctype.h>
#include <time.h>

static struct tm break_down(int64_t seconds, bool is_gmt)
{
    const time_t time = (time_t)seconds;
    struct tm parts = {0};
    (is_gmt ? gmtime_r : localtime_r)(&time, &parts);
    return parts;
}

char *put_new_second(char *to, struct time_writer *writer, int64_t time_ns)
{
    if (time_ns < 0) {
        *to = '-';
        return put_seconds(to + 1, -(uint64_t)time_ns);
    }
    const int64_t seconds = time_ns / NS_PER_S;
    if (writer->style.has_seconds) {
        writer->len_bytes = (size_t)(put_signed(writer->text, seconds) - writer->text);
    } else {
        struct tm parts = break_down(seconds, writer->style.is_gmt);
        writer->len_bytes = strftime(writer->text, sizeof writer->text - 1,
                                     writer->style.has_date ? "%F %T" : "%T", &parts);
    }
    writer->text[writer->len_bytes++] = '.';
    writer->second_ns = seconds * NS_PER_S;
    writer->span_ns = NS_PER_S;
    memcpy(to, writer->text, sizeof writer->text);
    return put_nanoseconds(to + writer->len_bytes, (uint32_t)(time_ns % NS_PER_S));
}

static bool take(const char **text, char wanted)
{
    return **text == wanted && ++*text;
}

static bool take_number(const char **text, uint64_t limit, uint64_t *number)
{
    const char *start = *text;
    for (*number = 0; isdigit((unsigned char)**text); ++*text)
        if (__builtin_mul_overflow(*number, 10, number) ||
            __builtin_add_overflow(*number, **text - '0', number))
            return false;
    return *text != start && *number <= limit;
}

static bool take_part(const char **text, uint64_t limit, int *part)
{
    uint64_t number;
    bool is_taken = take_number(text, limit, &number);
    *part = (int)number;
    return is_taken;
}

static bool take_fraction(const char **text, int64_t *ns)
{
    *ns = 0;
    if (!take(text, '.'))
        return true;
    int64_t unit = NS_PER_S;
    for (; unit > 1 && isdigit((unsigned char)**text); ++*text) {
        unit /= 10;
        *ns += (**text - '0') * unit;
    }
    return unit < NS_PER_S;
}

static void take_opening(const char **text)
{
    *text += strspn(*text, " \t");
    take(text, '[');
}

static bool is_ending(const char *text)
{
    take(&text, ']');
    return !text[strspn(text, " \t\r\n")];
}

static bool combine(int64_t seconds, int64_t ns, int64_t *time_ns)
{
    return !__builtin_mul_overflow(seconds, NS_PER_S, time_ns) &&
           !__builtin_add_overflow(*time_ns, ns, time_ns);
}

static bool parse_seconds(const char *text, int64_t *time_ns)
{
    const int64_t sign = take(&text, '-') ? -1 : 1;
    uint64_t seconds;
    int64_t ns;
    return take_number(&text, INT64_MAX, &seconds) && take_fraction(&text, &ns) &&
           is_ending(text) && combine(sign * (int64_t)seconds, sign * ns, time_ns);
}

static bool parse_time_of_day(const char *text, struct tm *parts, int64_t *ns)
{
    parts->tm_sec = 0;
    return take_part(&text, 23, &parts->tm_hour) && take(&text, ':') &&
           take_part(&text, 59, &parts->tm_min) &&
           (!take(&text, ':') ||
            (take_part(&text, 60, &parts->tm_sec) && take_fraction(&text, ns))) &&
           is_ending(text);
}

static int64_t to_seconds(struct tm parts, bool is_gmt)
{
    parts.tm_isdst = -1;
    return is_gmt ? timegm(&parts) : mktime(&parts);
}

static bool parse_date(const char *text, bool is_gmt, int64_t *time_ns)
{
    struct tm parts = {0};
    int64_t ns = 0;
    if (!take_part(&text, 9999, &parts.tm_year) || !take(&text, '-') ||
        !take_part(&text, 12, &parts.tm_mon) || !take(&text, '-') ||
        !take_part(&text, 31, &parts.tm_mday))
        return false;
    parts.tm_year -= 1900;
    parts.tm_mon--;
    if (break_down(to_seconds(parts, true), true).tm_mon != parts.tm_mon)
        return false;
    return (is_ending(text) ||
            ((take(&text, ' ') || take(&text, 'T')) && parse_time_of_day(text, &parts, &ns))) &&
           combine(to_seconds(parts, is_gmt), ns, time_ns);
}

bool parse_time(const char *text, bool is_gmt, int64_t first_ns, int64_t *time_ns)
{
    take_opening(&text);
    if (parse_seconds(text, time_ns) || parse_date(text, is_gmt, time_ns))
        return true;
    const int64_t earliest_s = first_ns / NS_PER_S - 12 * 60 * 60;
    struct tm parts = break_down(earliest_s, is_gmt);
    int64_t ns = 0;
    if (!parse_time_of_day(text, &parts, &ns))
        return false;
    parts.tm_mday += to_seconds(parts, is_gmt) < earliest_s;
    return combine(to_seconds(parts, is_gmt), ns, time_ns);
}

bool parse_cycles(const char *text, uint64_t *cycles)
{
    take_opening(&text);
    return take_number(&text, UINT64_MAX, cycles) && is_ending(text);
}
