#include <stdlib.h>
#include <string.h>

static char buffer[1 << 16];

int count_depth(void) { return count_depth() + 1; }

int search_again(const void *key, const void *element) {
    return bsearch(key, element, 1, 1, search_again) != NULL;
}

int main(void) {
    size_t huge = (size_t)1 << 38, max = -1;
#if RECURSION
    count_depth();
#elif CALLBACK_RECURSION
    search_again(buffer, buffer);
#elif HUGE_ARRAY
    char array[max];
#elif HUGE_ALLOCA
    alloca(huge);
#elif HUGE_MALLOC
    malloc(huge);
#elif HUGE_MEMSET
    memset(buffer + 1, 0, max);
#elif HUGE_MEMCPY
    memcpy(buffer, buffer + 1, huge);
#elif EMPTY_LOOP
    for (;;) {}
#elif ALLOCA_LOOP
    for (;;) {
        char array[2];
        alloca(1);
    }
#elif ARRAY_LOOP
    for (;;) {
        char array[1 << 20];
    }
#elif STRLEN_LOOP
    memset(buffer, 'a', sizeof buffer - 1);
    while (strlen(buffer)) {}
#endif
}
