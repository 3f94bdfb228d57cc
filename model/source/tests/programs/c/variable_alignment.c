// variants: SUPPORTED HUGE_LOCAL HUGE_GLOBAL
// expect(SUPPORTED): clean
// unsupported(HUGE_LOCAL): an alignment of 131072 bytes
// unsupported(HUGE_GLOBAL): huge_global
#include <assert.h>
#include <stdint.h>

static _Alignas(64) char line[3];
static _Alignas(65536) int page = 7;
static _Alignas(4096) const char table[] = "table";
static _Alignas(256) _Thread_local int counter;
static _Alignas(131072) char huge_global[2];

static int is_aligned(const void *address, uintptr_t alignment) {
    return (uintptr_t)address % alignment == 0;
}

int main(int argument_count, char **arguments) {
#if HUGE_LOCAL
    _Alignas(131072) char huge_local[2];
    assert(is_aligned(huge_local, 131072));
#elif HUGE_GLOBAL
    huge_global[0] = 1;
#endif
    assert(is_aligned(line, 64) && is_aligned(&page, 65536) && page == 7);
    assert(is_aligned(table, 4096) && is_aligned(&counter, 256));
    for (int index = 0; index < 8; index++) {
        _Alignas(128) char local[5];
        _Alignas(32) char variable_length[argument_count + index];
        assert(is_aligned(local, 128) && is_aligned(variable_length, 32));
    }
}
