// What the main run loop runs, in which order, and when each way of running it returns.
// expect: clean
// output: the main queue runs after run
#import <Foundation/Foundation.h>

static int total, deallocCount;

@interface Counter : NSObject
@end

@implementation Counter
- (void)tick:(NSTimer *)timer {
    total += [timer.userInfo intValue];
    if (total >= 6) [timer invalidate];
}
- (void)add:(NSNumber *)amount {
    total += amount.intValue;
}
- (void)dealloc {
    deallocCount++;
}
@end

static void runFor(NSTimeInterval seconds) {
    [NSRunLoop.currentRunLoop runUntilDate:[NSDate dateWithTimeIntervalSinceNow:seconds]];
}

int main(void) {
    NSRunLoop *loop = NSRunLoop.currentRunLoop;
    assert(loop == NSRunLoop.mainRunLoop && loop.getCFRunLoop == CFRunLoopGetMain() && !loop.currentMode);
    @autoreleasepool {
        NSTimer *timer = [NSTimer scheduledTimerWithTimeInterval:1 target:[Counter new] selector:@selector(tick:) userInfo:@2 repeats:YES];
        assert(timer.valid && timer.timeInterval == 1 && timer.fireDate.timeIntervalSinceNow < 1.01);
        [timer fire];
        assert(total == 2 && timer.valid);
        runFor(10);
        assert(total == 6 && !timer.valid);
    }
    assert(deallocCount == 1);

    @autoreleasepool {
        total = 0;
        NSTimer *timer = [NSTimer timerWithTimeInterval:1 repeats:NO block:^(NSTimer *it) {
            assert(it.valid && [loop.currentMode isEqual:NSDefaultRunLoopMode]);
            total++;
        }];
        runFor(2);
        assert(total == 0);
        timer.fireDate = NSDate.distantFuture;
        [loop addTimer:timer forMode:NSRunLoopCommonModes];
        runFor(2);
        assert(total == 0);
        timer.fireDate = [NSDate dateWithTimeIntervalSinceNow:1];
        assert(CFRunLoopRunInMode(kCFRunLoopDefaultMode, 5, true) == kCFRunLoopRunTimedOut);
        assert(total == 1 && !timer.valid);
    }

    @autoreleasepool {
        total = 0;
        Counter *counter = [Counter new];
        [counter performSelector:@selector(add:) withObject:@1 afterDelay:0];
        [counter performSelector:@selector(add:) withObject:@10 afterDelay:1];
        [counter performSelector:@selector(add:) withObject:@100 afterDelay:1];
        [NSObject cancelPreviousPerformRequestsWithTarget:counter selector:@selector(add:) object:@10];
        assert(total == 0);
        runFor(2);
        assert(total == 101);
        [counter performSelector:@selector(add:) withObject:@1 afterDelay:0];
        [NSObject cancelPreviousPerformRequestsWithTarget:counter];
        [counter performSelectorOnMainThread:@selector(add:) withObject:@2 waitUntilDone:YES];
        [counter performSelectorOnMainThread:@selector(add:) withObject:@4 waitUntilDone:NO];
        assert(total == 103);
        assert([loop runMode:NSDefaultRunLoopMode beforeDate:NSDate.distantFuture] && total == 107);
    }
    assert(deallocCount == 2);

    total = 0;
    dispatch_async(dispatch_get_main_queue(), ^{
        assert(CFRunLoopRunInMode(kCFRunLoopDefaultMode, 1, false) == kCFRunLoopRunTimedOut && total++ == 0);
    });
    dispatch_async(dispatch_get_main_queue(), ^{ total++; });
    assert(CFRunLoopRunInMode(kCFRunLoopDefaultMode, 0, true) == kCFRunLoopRunHandledSource && total == 2);

    [loop performBlock:^{ CFRunLoopStop(CFRunLoopGetCurrent()); }];
    CFRunLoopRun();
    dispatch_async(dispatch_get_main_queue(), ^{ puts("the main queue runs after run"); });
    [loop run];
    assert(0);
}
