// System information.
#pragma once
#include <sys/types.h>

#define CTL_KERN 1
#define CTL_HW 6
#define KERN_BOOTTIME 21
#define HW_MACHINE 1
#define HW_MODEL 2
#define HW_NCPU 3
#define HW_MEMSIZE 24

int sysctl(int *, u_int, void *, size_t *, void *, size_t);
int sysctlbyname(const char *, void *, size_t *, void *, size_t);
