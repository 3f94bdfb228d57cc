// Spin loops, compare-and-swap loops and polling loops end, and hide no bug.
// variants: SPIN SPIN_EARLY_FLAG SPIN_FOREVER SPIN_LOCK BROKEN_SPIN_LOCK SWAP_LOOP POLL POLL_EARLY_FLAG TRYLOCK_LOOP SLEEP_AS_JOIN UNDONE_CHANGE
// expect(SPIN_EARLY_FLAG): assertion
// expect(SPIN_FOREVER): deadlock
// expect(BROKEN_SPIN_LOCK): assertion
// expect(POLL_EARLY_FLAG): assertion
// expect(SLEEP_AS_JOIN): assertion
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static atomic_int flag, total;
static int value;

static void *run(void *argument) {
#if SPIN || POLL || SPIN_FOREVER || SLEEP_AS_JOIN
    value = 1;
#if !SPIN_FOREVER
    atomic_store_explicit(&flag, 1, memory_order_release);
#endif
#elif SPIN_EARLY_FLAG || POLL_EARLY_FLAG
    flag = 1;
    value = 1;
#elif SPIN_LOCK
    while (atomic_exchange(&flag, 1)) sched_yield();
    value++;
    flag = 0;
#elif BROKEN_SPIN_LOCK
    while (flag) {}
    flag = 1;
    value++;
    flag = 0;
#elif SWAP_LOOP
    int old = total;
    while (!atomic_compare_exchange_weak(&total, &old, old + 1)) {}
#elif TRYLOCK_LOOP
    while (pthread_mutex_trylock(&mutex)) sched_yield();
    value++;
    pthread_mutex_unlock(&mutex);
#elif UNDONE_CHANGE
    // The waiter can see 1 in each iteration, while each of its iterations ends in the same state.
    flag = 1, flag = 0, flag = 1, flag = 0, flag = 1, flag = 0;
#endif
    return NULL;
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, run, NULL);
#if SPIN || SPIN_EARLY_FLAG || SPIN_FOREVER
    while (!atomic_load_explicit(&flag, memory_order_acquire)) {}
    assert(value == 1);
#elif POLL || POLL_EARLY_FLAG
    while (!flag) usleep(1000);
    assert(value == 1);
#elif SLEEP_AS_JOIN
    sleep(1);
    assert(value == 1);
#elif UNDONE_CHANGE
    while (flag) value = flag * 0;
#else
    run(NULL);
    pthread_join(thread, NULL);
    assert(value + total == 2);
#endif
}
