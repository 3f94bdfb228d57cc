// Floating point: the Mandelbrot set and heat diffusion.
#include <stdio.h>

enum { SIZE = 96, MAX_ITERATIONS = 100, CELL_COUNT = 1000 };
static float temperatures[2][CELL_COUNT];

static int count_iterations(double real, double imaginary) {
    double x = 0, y = 0;
    int count = 0;
    for (; count < MAX_ITERATIONS && x * x + y * y < 4; count++) {
        double next_x = x * x - y * y + real;
        y = 2 * x * y + imaginary;
        x = next_x;
    }
    return count;
}

int main(void) {
    unsigned checksum = 0;
    for (int row = 0; row < SIZE; row++) {
        for (int column = 0; column < SIZE; column++) {
            checksum = checksum * 31 + count_iterations(2.5 * column / SIZE - 2, 2.0 * row / SIZE - 1);
        }
    }
    for (int index = 0; index < CELL_COUNT; index++) temperatures[0][index] = index % 97;
    for (int step = 0; step < 250; step++) {
        float *old = temperatures[step % 2], *new = temperatures[1 - step % 2];
        for (int index = 1; index < CELL_COUNT - 1; index++) new[index] = (old[index - 1] + old[index] + old[index + 1]) / 3;
    }
    for (int index = 0; index < CELL_COUNT; index++) checksum = checksum * 31 + (unsigned)(temperatures[0][index] * 1000);
    printf("%u\n", checksum);
}
