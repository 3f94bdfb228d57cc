// The start of every generated program.
#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef signed char i8;
typedef unsigned char u8;
typedef short i16;
typedef unsigned short u16;
typedef int i32;
typedef unsigned u32;
typedef long long i64;
typedef unsigned long long u64;
typedef __int128 i128;
typedef unsigned __int128 u128;

// A divisor of 0 or -1 could make the result undefined.
#define DIVIDE(T, left, operator, right) \
    ({ T dividend = (left), divisor = (right); \
       divisor == 0 || divisor == (T)-1 ? dividend : dividend operator divisor; })
// Converts a float to an integer type, or gives 1 if it is out of range.
#define TRUNCATE(T, value) \
    ({ __auto_type real = +(value); \
       int is_signed = (T)-1 < 0; \
       double limit = (double)((u128)1 << (8 * sizeof(T) - 1)) * (2 - is_signed); \
       real < limit && real > (is_signed ? -limit : -1) ? (T)real : (T)1; })
#define CHECK(operation, T, left, right) \
    ({ T result; __builtin_##operation##_overflow(left, right, &result) ? ~result : result; })

static u64 checksum;
static int call_budget;
static char text[64] = "12.5e1, 0x1f";

static void mix(u128 value) {
    checksum = (checksum ^ checksum >> 29 ^ (u64)value) * 0x9e3779b97f4a7c15 + (u64)(value >> 64);
}

// The sign of a NaN depends on the processor.
static double remove_nan(double value) { return value == value ? value : 0.25; }

static void mix_float(double value) {
    union { double real; u64 bits; } converter = {remove_nan(value)};
    mix(converter.bits);
}

static void print_checksum(int line) { printf("line %d: %016llx\n", line, checksum); }
static int get_sign(int value) { return (value > 0) - (value < 0); }
static long get_offset(const char *pointer) { return pointer ? pointer - text : -1; }
static int compare_bytes(const void *left, const void *right) { return *(u8 *)right - *(u8 *)left; }

