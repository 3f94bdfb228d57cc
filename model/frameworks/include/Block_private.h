// The layout of blocks, as Clang's ABI defines it.
#pragma once
#include <Block.h>
#include <stdint.h>

enum {
    BLOCK_IS_NOESCAPE = 1 << 23,
    BLOCK_NEEDS_FREE = 1 << 24,
    BLOCK_HAS_COPY_DISPOSE = 1 << 25,
    BLOCK_HAS_CTOR = 1 << 26,
    BLOCK_IS_GLOBAL = 1 << 28,
    BLOCK_USE_STRET = 1 << 29,
    BLOCK_HAS_SIGNATURE = 1 << 30,
};
enum {
    BLOCK_FIELD_IS_OBJECT = 3,
    BLOCK_FIELD_IS_BLOCK = 7,
    BLOCK_FIELD_IS_BYREF = 8,
    BLOCK_FIELD_IS_WEAK = 16,
    BLOCK_BYREF_CALLER = 128,
};
struct Block_descriptor_1 { uintptr_t reserved, size; };
struct Block_descriptor_2 { void (*copy)(void *to, const void *from); void (*dispose)(const void *); };
struct Block_descriptor_3 { const char *signature, *layout; };
struct Block_layout { void *isa; volatile int32_t flags; int32_t reserved; void (*invoke)(void *, ...); struct Block_descriptor_1 *descriptor; };

static inline _Bool _Block_use_stret(void *block) {
    int32_t mask = BLOCK_HAS_SIGNATURE | BLOCK_USE_STRET;
    return (((struct Block_layout *)block)->flags & mask) == mask;
}
