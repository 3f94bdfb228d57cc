// What the generated programs of ci/native cannot compare with the host's results.
#include <assert.h>
#include <math.h>
#include <stdarg.h>
#include <stdint.h>

#pragma STDC FP_CONTRACT ON

typedef struct { float x, y, z; } Vector;
typedef struct { __int128 value; } Aligned;

static void check_variadic(int first, ...) {
    va_list list;
    va_start(list, first);
    Vector vector = va_arg(list, Vector);
    assert(vector.x == 1 && vector.y == 2 && vector.z == 3 && va_arg(list, int) == 4);
    assert(va_arg(list, __int128) == -5 && va_arg(list, int) == 6);
    assert(va_arg(list, Aligned).value == -7 && va_arg(list, long double) == 8);
    va_end(list);
}

int main(void) {
    check_variadic(0, (Vector){1, 2, 3}, 4, (__int128)-5, 6, (Aligned){-7}, 8.0L);

    // arm64 rounds a contracted expression once, and its default NaN is positive.
    double factor = 1 + 0x1p-30, zero = 0;
    assert(factor * factor - (1 + 0x1p-29) == 0x1p-60);
    assert(!signbit(zero / zero) && !signbit(sqrt(zero - 1)) && !signbit(log(zero - 1)));

    // Clang checks this product in 65 bits.
    uint64_t size = UINT64_MAX / 2, product;
    int count = 2;
    assert(!__builtin_mul_overflow(size, count, &product) && product == UINT64_MAX - 1);
    assert(__builtin_mul_overflow(size, -count, &product));
}
