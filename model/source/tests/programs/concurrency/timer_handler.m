// expect: clean
#import <Foundation/Foundation.h>

int main(void) {
    @autoreleasepool {
        __block int fire_count = 0;
        CFAbsoluteTime start = CFAbsoluteTimeGetCurrent();
        CFRunLoopTimerRef timer = CFRunLoopTimerCreateWithHandler(NULL, start + 2, 1, 0, 0, ^(CFRunLoopTimerRef fired) {
            assert(CFAbsoluteTimeGetCurrent() >= start + 2 + fire_count);
            if (++fire_count == 3) CFRunLoopTimerInvalidate(fired);
        });
        CFRunLoopAddTimer(CFRunLoopGetCurrent(), timer, kCFRunLoopDefaultMode);
        CFRelease(timer);
        while (fire_count < 3) [NSRunLoop.currentRunLoop runUntilDate:[NSDate dateWithTimeIntervalSinceNow:5]];
        assert(fire_count == 3);
    }
}
