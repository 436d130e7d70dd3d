/* Reports a broken rule under its name. */
#include "grammar/rules.h"

#include <stdarg.h>
#include <stdio.h>

#define RULE_RECORD(constant, name, severity) {name, TSDLC_SEVERITY_##severity},
static const struct {
    const char *name;
    enum tsdlc_severity severity;
} rules[] = {TSDLC_RULES(RULE_RECORD)};

void tsdlc_report(struct tsdlc_diagnostics *diagnostics, enum tsdlc_rule rule,
                  struct tsdlc_span span, const char *format, ...)
{
    char cause[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    tsdlc_diagnose(diagnostics, rules[rule].severity, span, "%s [%s]", cause, rules[rule].name);
}
