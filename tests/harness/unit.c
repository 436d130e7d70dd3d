/* The main function of every unit test program: `--list` names its tests, and a name runs one. */
#include "tests/harness/unit.h"

#include <CUnit/Basic.h>
#include <stdio.h>
#include <string.h>

static int run(const CU_TestInfo *test)
{
    if (CU_initialize_registry() != CUE_SUCCESS)
        return 1;
    CU_add_test(CU_add_suite("unit", NULL, NULL), test->pName, test->pTestFunc);
    CU_basic_run_tests();
    int failed = CU_get_number_of_failures() > 0 || CU_get_number_of_asserts() == 0;
    CU_cleanup_registry();
    return failed;
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    for (const CU_TestInfo *test = unit_tests; test->pName; test++) {
        if (strcmp(argv[1], "--list") == 0)
            puts(test->pName);
        else if (strcmp(argv[1], test->pName) == 0)
            return run(test);
    }
    return strcmp(argv[1], "--list") == 0 ? 0 : 2;
}
