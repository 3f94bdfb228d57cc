// Dispatch objects in C, with manual reference counting.
// variants: BALANCED MISSING_RELEASE EARLY_RELEASE
// expect(MISSING_RELEASE): leak
// expect(EARLY_RELEASE): use-after-free
#include <dispatch/dispatch.h>

static void signal_semaphore(void *semaphore) { dispatch_semaphore_signal(semaphore); }

int main(void) {
    dispatch_queue_t queue = dispatch_queue_create("worker", NULL);
    dispatch_semaphore_t semaphore = dispatch_semaphore_create(0);
    dispatch_retain(queue);
    dispatch_release(queue);
    dispatch_async_f(queue, semaphore, signal_semaphore);
#if !MISSING_RELEASE
    dispatch_release(queue);
#endif
#if !EARLY_RELEASE
    dispatch_semaphore_wait(semaphore, DISPATCH_TIME_FOREVER);
#endif
    dispatch_release(semaphore);
}
