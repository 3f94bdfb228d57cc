// variants: STRCPY STRLEN STRCMP STRNCPY MEMCMP SPRINTF SSCANF QSORT REALLOC REFREE STRDUP ABORT EXIT FOPEN STREAM
// expect: out-of-bounds
// expect(REALLOC): use-after-free
// expect(REFREE): bad-free
// expect(STRDUP): leak
// expect(ABORT): crash
// expect(EXIT): clean
// output(EXIT): handler
// unsupported(FOPEN): `fopen`
// expect(STREAM): null-dereference
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int compare_bytes(const void *left, const void *right) { return 0; }
void print_handler(void) { puts("handler"); }

int main(void) {
    char *bytes = memcpy(malloc(3), "abc", 3);
#if STRCPY
    strcpy(bytes, "abc"); // fault(STRCPY)
#elif STRLEN
    return strlen(bytes); // fault(STRLEN)
#elif STRCMP
    return strcmp("abc", bytes); // fault(STRCMP)
#elif STRNCPY
    strncpy(bytes, "a", 4); // fault(STRNCPY)
#elif MEMCMP
    return memcmp(bytes, "xbcd", 4); // fault(MEMCMP)
#elif SPRINTF
    sprintf(bytes, "%d", 100); // fault(SPRINTF)
#elif SSCANF
    sscanf("abc", "%s", bytes); // fault(SSCANF)
#elif QSORT
    qsort(bytes, -1, 2, compare_bytes); // fault(QSORT)
#elif REALLOC
    free(realloc(bytes, 2));
    return bytes[0]; // fault(REALLOC)
#elif REFREE
    free(bytes);
    bytes = realloc(bytes, 8); // fault(REFREE)
#elif STRDUP
    strdup("abc");
#elif ABORT
    abort(); // fault(ABORT)
#elif EXIT
    atexit(print_handler);
    exit(0);
#elif FOPEN
    fopen("input.txt", "r");
#elif STREAM
    fputs("abc", NULL); // fault(STREAM)
#endif
    free(bytes);
}
