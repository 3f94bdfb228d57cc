// The life cycle of an NSThread, its run loop and its dictionary.
// variants: SUBCLASS RUN_LOOP EXIT FOREIGN RACE
// expect: clean
// expect(RACE): assertion
#import <Foundation/Foundation.h>
#include <pthread.h>

static int total;

@interface Worker : NSThread
@end

@implementation Worker
- (void)main {
    assert(NSThread.currentThread == self && self.executing && !self.isMainThread);
    self.threadDictionary[@"key"] = [NSObject new];
    [NSRunLoop.currentRunLoop run];
    [NSTimer scheduledTimerWithTimeInterval:1 repeats:NO block:^(id timer) { total++; }];
    [NSRunLoop.currentRunLoop run];
    // The thread's end invalidates this one.
    [NSTimer scheduledTimerWithTimeInterval:1 repeats:YES block:^(id timer) { assert(0); }];
}
@end

@interface Service : NSObject
@end

@implementation Service
- (void)serve:(NSPort *)port {
    [NSRunLoop.currentRunLoop addPort:port forMode:NSDefaultRunLoopMode];
    while (!NSThread.currentThread.cancelled) {
        assert([NSRunLoop.currentRunLoop runMode:NSDefaultRunLoopMode beforeDate:NSDate.distantFuture]);
    }
}
- (void)increment:(NSThread *)thread {
    assert(!NSThread.isMainThread);
    total++;
    [thread cancel];
}
@end

int main(void) {
    @autoreleasepool {
        assert(NSThread.currentThread == NSThread.mainThread && NSThread.mainThread.executing);
#if SUBCLASS
        Worker *thread = [Worker new];
        thread.name = @"worker";
        assert(!thread.executing && !thread.finished && [thread.name isEqual:@"worker"]);
        [thread start];
        while (!thread.finished) [NSThread sleepForTimeInterval:5];
        assert(total == 1 && !thread.executing);
#elif RUN_LOOP
        Service *service = [Service new];
        NSThread *thread = [[NSThread alloc] initWithTarget:service selector:@selector(serve:) object:[NSMachPort port]];
        [thread start];
        [service performSelector:@selector(increment:) onThread:thread withObject:nil waitUntilDone:NO];
        [service performSelector:@selector(increment:) onThread:thread withObject:thread waitUntilDone:YES];
        assert(total == 2);
#elif EXIT
        [NSThread detachNewThreadWithBlock:^{
            [NSThread exit];
            assert(0);
        }];
#elif FOREIGN
        pthread_t thread;
        void *run(void *);
        pthread_create(&thread, NULL, run, NULL);
        pthread_join(thread, NULL);
        assert(total == 1);
#elif RACE
        [[Service new] performSelectorInBackground:@selector(increment:) withObject:nil];
        assert(total == 0);
#endif
    }
}

void *run(void *argument) {
    assert(NSThread.currentThread == NSThread.currentThread && !NSThread.currentThread.isMainThread);
    NSThread.currentThread.threadDictionary[@"key"] = [NSObject new];
    [[Service new] performSelector:@selector(increment:) withObject:nil afterDelay:1];
    total++;
    return NULL;
}
