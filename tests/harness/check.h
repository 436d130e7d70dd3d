/* An assertion for test programs, which ends one at once, and also from a handler or a child. */
#ifndef TSDLC_TESTS_HARNESS_CHECK_H
#define TSDLC_TESTS_HARNESS_CHECK_H

#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition) ((condition) ? (void)0 : check_failed(#condition, __FILE__, __LINE__))

static inline _Noreturn void check_failed(const char *condition, const char *file, int line)
{
    fprintf(stderr, "%s:%d: not so: %s\n", file, line, condition);
    _Exit(3);
}

#endif
