// What run loops and notification centers keep alive, and waits that never end.
// variants: REPEATING ONCE NEVER_RUN OBSERVER MODE NO_EVENT STOPPED NOT_STOPPED MAIN_WAIT
// expect: leak
// message(REPEATING): the run loop -timers-> NSTimer#2 -target-> Owner#1
// expect(ONCE): clean
// message(NEVER_RUN): -target-> Owner#1
// message(OBSERVER): the default notification center -observers->
// unsupported(MODE): the run loop mode `custom`
// expect(NO_EVENT): deadlock
// expect(STOPPED): assertion
// expect(NOT_STOPPED): clean
// expect(MAIN_WAIT): deadlock
#import <Foundation/Foundation.h>

@interface Owner : NSObject
@end

@implementation Owner
- (void)update:(id)argument {
}
@end

int main(void) {
    @autoreleasepool {
        Owner *owner = [Owner new];
#if REPEATING
        [NSTimer scheduledTimerWithTimeInterval:1 target:owner selector:@selector(update:) userInfo:nil repeats:YES];
#elif ONCE
        [NSTimer scheduledTimerWithTimeInterval:1 target:owner selector:@selector(update:) userInfo:nil repeats:NO];
#elif NEVER_RUN
        dispatch_async(dispatch_get_global_queue(0, 0), ^{ [owner performSelector:@selector(update:) withObject:nil afterDelay:1]; });
#elif OBSERVER
        [NSNotificationCenter.defaultCenter addObserverForName:@"A" object:nil queue:nil usingBlock:^(id it) { [owner update:it]; }];
#elif MODE
        [NSRunLoop.mainRunLoop runMode:@"custom" beforeDate:NSDate.distantPast];
#elif NO_EVENT
        [NSRunLoop.mainRunLoop runMode:NSDefaultRunLoopMode beforeDate:NSDate.distantFuture];
#elif STOPPED || NOT_STOPPED
        dispatch_async(dispatch_get_global_queue(0, 0), ^{
#if STOPPED
            CFRunLoopStop(CFRunLoopGetMain());
#endif
        });
        CFRunLoopRun();
        assert(0);
#elif MAIN_WAIT
        dispatch_sync(dispatch_get_global_queue(0, 0), ^{
            NSOperation *operation = [NSBlockOperation blockOperationWithBlock:^{
                [owner performSelectorOnMainThread:@selector(update:) withObject:nil waitUntilDone:YES];
            }];
            [[NSOperationQueue new] addOperations:@[ operation ] waitUntilFinished:YES];
        });
#endif
    }
}
