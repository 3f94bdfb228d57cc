// A Mach semaphore orders two threads, and blocks for ever without a signal.
// variants: SIGNALLED NOT_SIGNALLED
// expect(SIGNALLED): clean
// expect(NOT_SIGNALLED): deadlock
#include <assert.h>
#include <mach/mach.h>
#include <pthread.h>

static semaphore_t semaphore;
static int value;

static void *produceValue(void *argument) {
    value = 1;
#ifdef SIGNALLED
    assert(semaphore_signal(semaphore) == KERN_SUCCESS);
#endif
    return NULL;
}

int main(void) {
    assert(semaphore_create(mach_task_self(), &semaphore, SYNC_POLICY_FIFO, -1) != KERN_SUCCESS);
    assert(semaphore_create(mach_task_self(), &semaphore, SYNC_POLICY_FIFO, 1) == KERN_SUCCESS);
    assert(semaphore_wait(semaphore) == KERN_SUCCESS);
    pthread_t thread;
    pthread_create(&thread, NULL, produceValue, NULL);
    assert(semaphore_wait(semaphore) == KERN_SUCCESS && value == 1);
    pthread_join(thread, NULL);
    assert(semaphore_destroy(mach_task_self(), semaphore) == KERN_SUCCESS);
    assert(semaphore_signal(semaphore) != KERN_SUCCESS);
}
