// Pointers with counts, atomics of 16 bytes, large structs and thread-local variables.
// variants: TAGGED_POINTER PAIR TORN_COPY LOCAL_LEAK LOCAL_DANGLING
// expect(TORN_COPY): assertion
// expect(LOCAL_LEAK): leak
// expect(LOCAL_DANGLING): use-after-free
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>

typedef struct { uint64_t first, second; } Pair;
typedef struct { long fields[12]; } Record;

static _Atomic uint64_t head;
static _Atomic Pair pair;
static Record record;
static _Thread_local int *buffer;

static void incrementPair(void) {
    Pair old = pair;
    assert(old.second == 2 * old.first);
    while (!atomic_compare_exchange_weak(&pair, &old, ((Pair){old.first + 1, old.second + 2}))) {}
}

static void *run(void *argument) {
#if TAGGED_POINTER
    head = (uint64_t)calloc(1, sizeof(int)) | 3ull << 56;
#elif PAIR
    incrementPair();
#elif TORN_COPY
    Record ones = {{[0] = 1, [11] = 1}};
    record = ones;
#elif LOCAL_LEAK
    buffer = malloc(sizeof *buffer);
#endif
    return &buffer;
}

int main(void) {
    pthread_t thread;
    void *result;
    pthread_create(&thread, NULL, run, NULL);
#if PAIR
    incrementPair();
#elif TORN_COPY
    Record copy = record;
    assert(copy.fields[0] == copy.fields[11]);
#endif
    pthread_join(thread, &result);
#if TAGGED_POINTER
    assert(*(int *)(head << 8 >> 8) == 0);
#elif PAIR
    pair = atomic_exchange(&pair, ((Pair){7, 7}));
    Pair total = pair;
    assert(total.first == 2 && total.second == 4);
#elif LOCAL_DANGLING
    return *(int *)result;
#endif
}
