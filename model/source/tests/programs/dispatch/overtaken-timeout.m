// A timer that fires early, after a timeout is computed, does not make that timeout expire.
#import <Foundation/Foundation.h>

int main(void) {
    dispatch_semaphore_t semaphore = dispatch_semaphore_create(0);
    dispatch_queue_t global = dispatch_get_global_queue(0, 0);
    dispatch_after(dispatch_time(DISPATCH_TIME_NOW, 5 * NSEC_PER_SEC), global, ^{});
    dispatch_async(global, ^{ dispatch_semaphore_signal(semaphore); });
    assert(dispatch_semaphore_wait(semaphore, dispatch_time(DISPATCH_TIME_NOW, NSEC_PER_SEC)) == 0);
}
