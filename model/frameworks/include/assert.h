// Assertions. There is no include guard, because each inclusion reads NDEBUG again.
#include <stdlib.h>

void __assert_rtn(const char *function, const char *file, int line, const char *expression_text) __dead2;

#undef assert
#ifdef NDEBUG
#define assert(...) ((void)0)
#else
#define assert(...) (!(__VA_ARGS__) ? __assert_rtn(__func__, __FILE__, __LINE__, #__VA_ARGS__) : (void)0)
#endif
#ifndef static_assert
#define static_assert _Static_assert
#endif
