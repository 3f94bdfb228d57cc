// Allocation sizes and zones.
#pragma once
#include <stdlib.h>

typedef struct _malloc_zone_t malloc_zone_t;

size_t malloc_size(const void *);
size_t malloc_good_size(size_t);
malloc_zone_t *malloc_default_zone(void);
malloc_zone_t *malloc_zone_from_ptr(const void *);
