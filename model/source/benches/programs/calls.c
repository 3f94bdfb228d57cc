// Recursion and calls: Fibonacci numbers, the queens problem and calls through pointers.
#include <stdio.h>

static unsigned compute_fibonacci(int index) {
    return index < 2 ? index : compute_fibonacci(index - 1) + compute_fibonacci(index - 2);
}

static unsigned count_placements(unsigned free_columns, unsigned left, unsigned right) {
    unsigned count = free_columns == 0;
    for (unsigned choices = free_columns & ~(left | right); choices; choices &= choices - 1) {
        unsigned column = choices & -choices;
        count += count_placements(free_columns ^ column, (left | column) << 1, (right | column) >> 1);
    }
    return count;
}

static unsigned add_index(unsigned value, unsigned index) { return value + index; }
static unsigned mix_index(unsigned value, unsigned index) { return value * 31 ^ index; }

int main(void) {
    unsigned (*const operations[])(unsigned, unsigned) = {add_index, mix_index};
    unsigned checksum = compute_fibonacci(27) + count_placements((1 << 10) - 1, 0, 0);
    for (unsigned index = 0; index < 200000; index++) checksum = operations[index % 2](checksum, index);
    printf("%u\n", checksum);
}
