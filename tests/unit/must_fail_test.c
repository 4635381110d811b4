/* CTest expects this program to fail. That verifies that a failed check sets the exit status. */
#include "suite.h"

static void test_failed_check_fails_the_program(void)
{
    CHECK_EQUAL(1, 2);
}

TESTS(TEST(test_failed_check_fails_the_program));
