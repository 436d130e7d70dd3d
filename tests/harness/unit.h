/* A unit test program is one file in tests/unit that defines `unit_tests`. */
#ifndef TSDLC_TESTS_HARNESS_UNIT_H
#define TSDLC_TESTS_HARNESS_UNIT_H

#include <CUnit/CUnit.h>

/* clang-format off */
#define UNIT_TEST(function) {#function, function}
/* clang-format on */

/* Ends with CU_TEST_INFO_NULL. */
extern CU_TestInfo unit_tests[];

#endif
