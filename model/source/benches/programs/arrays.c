// Integer loops and arrays: a sieve, a matrix product and a CRC.
#include <stdio.h>

enum { LIMIT = 200000, ORDER = 64 };
static unsigned char is_composite[LIMIT];
static unsigned left[ORDER][ORDER], right[ORDER][ORDER], product[ORDER][ORDER];

int main(void) {
    unsigned checksum = 0;
    for (int number = 2; number < LIMIT; number++) {
        if (is_composite[number]) continue;
        checksum += number;
        for (int multiple = 2 * number; multiple < LIMIT; multiple += number) is_composite[multiple] = 1;
    }
    for (int row = 0; row < ORDER; row++) {
        for (int column = 0; column < ORDER; column++) {
            left[row][column] = checksum = checksum * 1664525 + 1013904223;
            right[row][column] = checksum % 1009;
        }
    }
    for (int row = 0; row < ORDER; row++) {
        for (int column = 0; column < ORDER; column++) {
            for (int index = 0; index < ORDER; index++) product[row][column] += left[row][index] * right[index][column];
            checksum ^= product[row][column];
            for (int bit = 0; bit < 32; bit++) checksum = checksum >> 1 ^ (checksum & 1 ? 0xedb88320 : 0);
        }
    }
    printf("%u\n", checksum);
}
