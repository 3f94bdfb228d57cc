// The C library's results. The differential test in ci/native covers those that glibc shares.
// output: puts 7 x
// output: second handler
// output: first handler
// output: destructor
// output: open: No such file or directory
#include <assert.h>
#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <malloc/malloc.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// It keeps Clang from folding a call with constant arguments.
static char *hide(const char *text) { return (char *)text; }
static int is_equal(const char *left, const char *right) { return strcmp(left, right) == 0; }

static void test_allocation(void) {
    size_t huge = SIZE_MAX;
    assert(!malloc(huge) && errno == ENOMEM && !calloc(huge / 2, 4));
    int *numbers = calloc(3, sizeof(int));
    numbers[1] = 5;
    assert(!realloc(numbers, huge));
    numbers = realloc(numbers, 400);
    assert(numbers[0] == 0 && numbers[1] == 5 && malloc_size(numbers) == 400);
    assert(!reallocf(numbers, huge));
    void *aligned;
    assert(posix_memalign(&aligned, 24, 8) == EINVAL && posix_memalign(&aligned, 4096, 8) == 0);
    assert((uintptr_t)aligned % 4096 == 0);
    free(aligned);
    free(realloc(NULL, 0));
}

static void test_strings(void) {
    char buffer[8], unterminated[3] = {'a', 'b', 'c'}, *rest;
    assert(strnlen(unterminated, 3) == 3 && memchr(unterminated, 'b', 99) == unterminated + 1);
    assert(strncmp(unterminated, "abc", 3) == 0 && strncmp(unterminated, "ax", 99) < 0);
    assert(strcmp(hide("a\xff"), "ab") > 0 && strcmp(hide("a"), "ab") < 0);
    assert(strcasecmp(hide("aB"), "Ab") == 0 && strncasecmp(hide("aBc"), "Abd", 2) == 0);
    assert(strlcpy(buffer, "0123456789", 8) == 10 && is_equal(buffer, "0123456"));
    assert(stpcpy(buffer, "ab") == buffer + 2 && is_equal(strncat(buffer, unterminated, 3), "ababc"));
    assert(strlcat(buffer, "xyz", 8) == 8 && is_equal(buffer, "ababcxy"));
    assert(strrchr(buffer, 'a') == buffer + 2 && strchr(buffer, 0) == buffer + 7 && !strchr(buffer, 'q'));
    assert(strstr(buffer, "abc") == buffer + 2 && strcasestr(buffer, "X") == buffer + 5);
    assert(!strnstr(buffer, "abc", 4) && memmem(buffer, 8, "y", 2) == buffer + 6);
    assert(strspn(buffer, "ab") == 4 && strcspn(buffer, "x") == 5 && !strpbrk(buffer, "q"));
    assert(memcmp(strncpy(buffer, "a", 4), "a\0\0\0c", 5) == 0);
    assert(is_equal(strtok(strcpy(buffer, ",a,,b"), ","), "a") && is_equal(strtok(NULL, ","), "b"));
    assert(!strtok(NULL, ","));
    assert(is_equal(strtok_r(strcpy(buffer, "a b "), " ", &rest), "a") && is_equal(rest, "b "));
    rest = strcpy(buffer, ",a");
    assert(is_equal(strsep(&rest, ","), "") && is_equal(strsep(&rest, ","), "a") && !rest);
    rest = strndup(unterminated, 3);
    assert(is_equal(rest, "abc") && is_equal(strerror(EINVAL), "Invalid argument"));
    free(rest);
    assert(snprintf(buffer, 3, "%d", 12345) == 5 && is_equal(buffer, "12") && snprintf(NULL, 0, "%d", 10) == 2);
    assert(asprintf(&rest, "%d", -4) == 2 && is_equal(rest, "-4"));
    free(rest);
    assert(isspace('\v') && !isalpha(EOF) && !isalpha(0xe9) && toupper('q') == 'Q' && tolower(EOF) == EOF);
}

static void test_conversions(void) {
    char *end, word[4], set[4], letter;
    errno = 0;
    assert(strtol(" -0x1fg", &end, 0) == -31 && *end == 'g' && strtol("017", NULL, 0) == 15);
    assert(strtol("0x", &end, 16) == 0 && *end == 'x' && strtoul("-1", NULL, 10) == ULONG_MAX);
    assert(strtod("1.5e2x", &end) == 150 && *end == 'x' && strtod("1e+", &end) == 1 && *end == 'e');
    assert(strtod("-0x1.8p1", NULL) == -3 && strtof(".1", NULL) == .1f && isinf(atof("INF")) && errno == 0);
    assert(strtol("9223372036854775808", NULL, 10) == LONG_MAX && errno == ERANGE);
    assert(strtol(" z", &end, 10) == 0 && *end == ' ' && errno == EINVAL && atoi("-12 3") == -12);
    assert(strtod("1e999", NULL) == HUGE_VAL && errno == ERANGE);
    assert(div(-7, 2).quot == -3 && div(-7, 2).rem == -1 && ldiv(7, -2).rem == 1 && fls(8) == 4);
    int number, position;
    short small;
    double real;
    assert(sscanf("12, ff 2.5 abcd]-x%", "%d,%hx%lf %3s%*c%[]-]%c%%%n", &number, &small, &real, word, set, &letter, &position) == 6);
    assert(number == 12 && small == 255 && real == 2.5 && is_equal(word, "abc") && is_equal(set, "]-"));
    assert(letter == 'x' && position == 19);
    assert(sscanf(" ", "%d", &number) == EOF && sscanf("x", "%d", &number) == 0);
}

static int compare_ints(const void *left, const void *right) { return *(int *)left - *(int *)right; }
static int compare_randomly(const void *left, const void *right) { return rand() % 3 - 1; }

static void test_sorting(void) {
    int numbers[40], key = 17;
    for (int index = 0; index < 40; index++) numbers[index] = index;
    qsort(numbers, 40, sizeof(int), compare_randomly);
    qsort_b(numbers, 40, sizeof(int), ^(const void *left, const void *right) { return compare_ints(right, left); });
    assert(numbers[0] == 39);
    qsort(numbers, 40, sizeof(int), compare_ints);
    for (int index = 0; index < 40; index++) assert(numbers[index] == index);
    assert(bsearch(&key, numbers, 40, sizeof(int), compare_ints) == numbers + 17);
    assert(!bsearch(&key, numbers, 17, sizeof(int), compare_ints));
}

static void test_numbers(void) {
    assert(rand() == 16807 && rand() == 282475249 && random() == 1804289383 && random() == 846930886);
    srand48(0);
    assert(fabs(drand48() - 0.170828) < 1e-6 && arc4random_uniform(5) < 5 && arc4random() != arc4random());
    double value = 2.5, integer;
    int exponent;
    assert(round(value) == 3 && rint(value) == 2 && lroundf(-value) == -3 && floorl(value) == 2);
    assert(frexp(value, &exponent) == .625 && exponent == 2 && modf(value, &integer) == .5 && integer == 2);
    assert(__builtin_frexp(value * 2, &exponent) == .625 && exponent == 3 && ldexp(value, 2) == 10);
    assert(pow(value, 2) == 6.25 && sqrtf(value * value) == value && fmod(value, 1) == .5 && fmax(value, NAN) == value);
    assert(isnan(log(-value)) && fpclassify(value) == FP_NORMAL && signbit(-value));
}

static void print_first(void) { puts("first handler"); }
static void print_second(void) { puts("second handler"); }
__attribute__((destructor)) static void print_last(void) { puts("destructor"); }

int main(void) {
    test_numbers();
    test_allocation();
    test_strings();
    test_conversions();
    test_sorting();
    assert(!getenv("PATH") && sysconf(_SC_PAGESIZE) == getpagesize());
    fputs("puts ", stdout);
    fprintf(stdout, "%d ", 7);
    putchar('x');
    write(STDOUT_FILENO, "\n", 1);
    errno = ENOENT;
    perror("open");
    atexit(print_first);
    atexit(print_second);
}
