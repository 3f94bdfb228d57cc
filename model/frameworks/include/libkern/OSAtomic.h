// Darwin's legacy atomic operations and spin locks.
#pragma once
#include <stdbool.h>
#include <sys/types.h>

int32_t OSAtomicAdd32(int32_t amount, volatile int32_t *);
int32_t OSAtomicIncrement32(volatile int32_t *);
int32_t OSAtomicDecrement32(volatile int32_t *);
int64_t OSAtomicAdd64(int64_t amount, volatile int64_t *);
int64_t OSAtomicIncrement64(volatile int64_t *);
int64_t OSAtomicDecrement64(volatile int64_t *);
int32_t OSAtomicOr32(uint32_t mask, volatile uint32_t *);
int32_t OSAtomicOr32Orig(uint32_t mask, volatile uint32_t *);
int32_t OSAtomicAnd32(uint32_t mask, volatile uint32_t *);
int32_t OSAtomicAnd32Orig(uint32_t mask, volatile uint32_t *);
int32_t OSAtomicXor32(uint32_t mask, volatile uint32_t *);
int32_t OSAtomicXor32Orig(uint32_t mask, volatile uint32_t *);
bool OSAtomicCompareAndSwap32(int32_t expected, int32_t desired, volatile int32_t *);
bool OSAtomicCompareAndSwap64(int64_t expected, int64_t desired, volatile int64_t *);
bool OSAtomicCompareAndSwapInt(int expected, int desired, volatile int *);
bool OSAtomicCompareAndSwapLong(long expected, long desired, volatile long *);
bool OSAtomicCompareAndSwapPtr(void *expected, void *desired, void *volatile *);
bool OSAtomicTestAndSet(uint32_t bit, volatile void *);
bool OSAtomicTestAndClear(uint32_t bit, volatile void *);

int32_t OSAtomicAdd32Barrier(int32_t amount, volatile int32_t *);
int32_t OSAtomicIncrement32Barrier(volatile int32_t *);
int32_t OSAtomicDecrement32Barrier(volatile int32_t *);
int64_t OSAtomicAdd64Barrier(int64_t amount, volatile int64_t *);
int64_t OSAtomicIncrement64Barrier(volatile int64_t *);
int64_t OSAtomicDecrement64Barrier(volatile int64_t *);
int32_t OSAtomicOr32Barrier(uint32_t mask, volatile uint32_t *);
int32_t OSAtomicOr32OrigBarrier(uint32_t mask, volatile uint32_t *);
int32_t OSAtomicAnd32Barrier(uint32_t mask, volatile uint32_t *);
int32_t OSAtomicAnd32OrigBarrier(uint32_t mask, volatile uint32_t *);
int32_t OSAtomicXor32Barrier(uint32_t mask, volatile uint32_t *);
int32_t OSAtomicXor32OrigBarrier(uint32_t mask, volatile uint32_t *);
bool OSAtomicCompareAndSwap32Barrier(int32_t expected, int32_t desired, volatile int32_t *);
bool OSAtomicCompareAndSwap64Barrier(int64_t expected, int64_t desired, volatile int64_t *);
bool OSAtomicCompareAndSwapIntBarrier(int expected, int desired, volatile int *);
bool OSAtomicCompareAndSwapLongBarrier(long expected, long desired, volatile long *);
bool OSAtomicCompareAndSwapPtrBarrier(void *expected, void *desired, void *volatile *);
bool OSAtomicTestAndSetBarrier(uint32_t bit, volatile void *);
bool OSAtomicTestAndClearBarrier(uint32_t bit, volatile void *);

void OSMemoryBarrier(void);

typedef int32_t OSSpinLock;
#define OS_SPINLOCK_INIT 0
void OSSpinLockLock(volatile OSSpinLock *);
bool OSSpinLockTry(volatile OSSpinLock *);
void OSSpinLockUnlock(volatile OSSpinLock *);

typedef volatile struct { void *opaque1; long opaque2; } __attribute__((aligned(16))) OSQueueHead;
#define OS_ATOMIC_QUEUE_INIT {NULL, 0}
void OSAtomicEnqueue(OSQueueHead *, void *element, size_t link_offset);
void *OSAtomicDequeue(OSQueueHead *, size_t link_offset);
