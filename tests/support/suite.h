/* Each test program defines `tests`, and suite.c supplies main. Every test starts in its own empty
 * temporary directory, and fails if it makes no assertion. The program's arguments are glob
 * patterns that select tests. */
#pragma once

#include <CUnit/CUnit.h>
#include <glib.h>

typedef struct test_case {
    const char *name;
    void (*run)(void);
} test_case;

#define TEST(function) { #function, function }
#define TESTS(...) const test_case tests[] = { __VA_ARGS__, { nullptr, nullptr } }
extern const test_case tests[];

/* Records an assertion, with a printf-style message if it fails. Returns `condition`. */
__attribute__((format(printf, 4, 5))) bool check_at(const char *file, int line, bool condition,
                                                    const char *format, ...);
#define CHECK_THAT(condition, ...) check_at(__FILE__, __LINE__, condition, __VA_ARGS__)
#define CHECK(condition) CHECK_THAT(condition, "%s", #condition)

bool check_near_at(const char *file, int line, const char *expression, double actual,
                   double expected, double tolerance);
#define CHECK_NEAR(actual, expected, tolerance)                                                    \
    check_near_at(__FILE__, __LINE__, #actual, (double)(actual), (double)(expected), tolerance)
#define CHECK_EQUAL(actual, expected) CHECK_NEAR(actual, expected, 0)

/* Returns a value from `min` to `max` inclusive. The generator is reseeded before each test. */
int random_in(int min, int max);
