// A long loop lets other threads and timers run, and takes too little time to expire a timeout.
// variants: CLOCK_SPIN CLOCK_SPIN_TIMER RESUBMISSION LONG_WORK LOCK_CYCLE
// expect(LOCK_CYCLE): deadlock
#import <Foundation/Foundation.h>
#include <assert.h>
#include <stdatomic.h>

static atomic_int count;

static void pollCount(void) {
    if (count == 0) dispatch_async(dispatch_get_main_queue(), ^{ pollCount(); });
}

static void spinUntilCounted(void) {
    CFAbsoluteTime start = CFAbsoluteTimeGetCurrent();
    while (count == 0 && CFAbsoluteTimeGetCurrent() - start < 2) {}
    assert(count == 1);
}

int main(void) {
    dispatch_queue_t queue = dispatch_get_global_queue(0, 0);
#if CLOCK_SPIN
    dispatch_async(queue, ^{ count++; });
    spinUntilCounted();
#elif CLOCK_SPIN_TIMER
    dispatch_after(dispatch_time(DISPATCH_TIME_NOW, NSEC_PER_SEC), queue, ^{ count++; });
    spinUntilCounted();
#elif RESUBMISSION
    dispatch_async(queue, ^{ count++; });
    pollCount();
#elif LONG_WORK
    dispatch_semaphore_t done = dispatch_semaphore_create(0);
    dispatch_async(queue, ^{
        for (int index = 0; index < 17000; index++) count++;
        dispatch_semaphore_signal(done);
    });
    assert(dispatch_semaphore_wait(done, dispatch_time(DISPATCH_TIME_NOW, NSEC_PER_SEC)) == 0);
#elif LOCK_CYCLE
    static dispatch_source_t timer;
    timer = dispatch_source_create(DISPATCH_SOURCE_TYPE_TIMER, 0, 0, queue);
    dispatch_source_set_timer(timer, DISPATCH_TIME_NOW, NSEC_PER_SEC, 0);
    dispatch_source_set_event_handler(timer, ^{});
    dispatch_resume(timer);
    NSLock *lock = [NSLock new];
    [lock lock];
    [lock lock]; // fault
#endif
}
