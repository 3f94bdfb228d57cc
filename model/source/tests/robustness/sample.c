// A clean program with one use of each kind of instruction.
#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

typedef struct { float x, y, z; } Vector;
typedef struct { long items[3]; unsigned flag : 3; } Large;

static struct { const char *name; short values[2]; } table[] = {{"one", {1, 2}}, {"two", {3}}};
static _Thread_local int depth = 2;
static _Atomic int counter;
volatile __int128 wide = 7;

__attribute__((noinline)) Vector scale_vector(int count, ...) {
    va_list list;
    va_start(list, count);
    Vector vector = va_arg(list, Vector);
    vector.x = vector.y * va_arg(list, double) + -vector.z;
    wide = va_arg(list, __int128) / wide << count;
    va_end(list);
    return vector;
}

__attribute__((noinline)) Large create_large(int count) {
    long items[count];
    for (int index = 0; index < count; index++) items[index] = index % 2 ? index : table[index / 2].values[1];
    return depth-- ? create_large(count) : (Large){{items[0], items[1]}, count};
}

int main(int count, char **arguments) {
    Large (*volatile create)(int) = create_large;
    Large large = create(count + 2);
    char *copy = strcpy(malloc(8), table[count].name);
    int expected = 0, sum;
    atomic_compare_exchange_strong(&counter, &expected, __builtin_clz(copy[0]));
    atomic_thread_fence(memory_order_acquire);
    switch (atomic_fetch_add(&counter, large.flag)) {
    case 25: sum = scale_vector(count, (Vector){1, 2, 3}, 1.5, wide).x < 1; break;
    case 26: abort();
    default: __builtin_trap();
    }
    free(copy);
    return __builtin_add_overflow(sum, large.items[1], &sum) && wide > 3;
}
