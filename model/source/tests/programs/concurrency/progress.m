// The counts and the cancellation of an NSProgress.
// expect: clean
#import <Foundation/Foundation.h>

int main(void) {
    @autoreleasepool {
        NSProgress *progress = [NSProgress progressWithTotalUnitCount:4];
        assert(!progress.indeterminate && !progress.finished && progress.fractionCompleted == 0);
        progress.completedUnitCount = 1;
        assert(progress.fractionCompleted == 0.25);
        progress.completedUnitCount = 4;
        assert(progress.finished && [NSProgress discreteProgressWithTotalUnitCount:-1].indeterminate);
        dispatch_semaphore_t semaphore = dispatch_semaphore_create(0);
        progress.cancellationHandler = ^{ dispatch_semaphore_signal(semaphore); };
        [progress cancel];
        assert(progress.cancelled);
        dispatch_semaphore_wait(semaphore, DISPATCH_TIME_FOREVER);
    }
}
