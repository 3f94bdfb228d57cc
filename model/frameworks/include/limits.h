// Darwin's additions to the compiler's limits.
#pragma once
#if __has_include_next(<limits.h>)
#include_next <limits.h>
#endif

#define NAME_MAX 255
#define PATH_MAX 1024
#define SSIZE_MAX LONG_MAX
#define SIZE_T_MAX ULONG_MAX
#ifndef LONG_LONG_MAX
#define LONG_LONG_MAX LLONG_MAX
#define LONG_LONG_MIN LLONG_MIN
#define ULONG_LONG_MAX ULLONG_MAX
#endif
