// Handlers, cleanups and `@synchronized`.
// flags: -fobjc-arc-exceptions
// variants: CLEAN UNCAUGHT RETHROWN FROM_DEALLOC
// expect(CLEAN): clean
// expect(UNCAUGHT): uncaught-exception
// expect(RETHROWN): uncaught-exception
// expect(FROM_DEALLOC): uncaught-exception
#import <Foundation/Foundation.h>
#include <assert.h>
#include <objc/objc-sync.h>
#include <string.h>

static char events[32];
static int liveCount;
static void recordEvent(char event) { events[strlen(events)] = event; }

@interface Failure : NSObject
@end
@implementation Failure
- (instancetype)init { liveCount++; return [super init]; }
- (void)dealloc { liveCount--; }
+ (void)throwInstance { id local = [Failure new]; @throw [self new]; }
@end
@interface Timeout : Failure
@end
@implementation Timeout
@end
@interface Thrower : NSObject
@end
@implementation Thrower
- (void)dealloc { [Failure throwInstance]; }
@end

static int returnThroughFinally(void) {
    @try { return 1; } @finally { recordEvent('r'); }
}

static void cleanUp(int *variable) { recordEvent('u'); }

static void testHandlers(id lock) {
    @try {
        @try {
            __attribute__((cleanup(cleanUp))) int variable;
            __block __weak id weak = lock;
            @synchronized (lock) {
                @synchronized (lock) { ^{ (void)weak; [Timeout performSelector:@selector(throwInstance)]; }(); }
            }
        } @catch (Thrower *other) {
            recordEvent('?');
        } @catch (Failure *failure) {
            assert([failure isMemberOfClass:Timeout.class]);
            @try { [Failure throwInstance]; } @catch (Timeout *other) { recordEvent('?'); } @catch (...) { recordEvent('n'); }
            @throw;
        } @finally {
            recordEvent('f');
        }
    } @catch (id exception) {
        assert([exception isMemberOfClass:Timeout.class]);
        recordEvent('o');
    }
    for (int index = 0; index < 3; index++) {
        @try {
            if (index == 0) continue;
            [Failure throwInstance];
        } @catch (Failure *failure) {
            break;
        } @finally {
            recordEvent('0' + index);
        }
    }
    @try {
        @try { [Failure throwInstance]; } @catch (id first) { [Timeout throwInstance]; }
    } @catch (Timeout *second) {
        recordEvent('t');
    }
    @try {
        @autoreleasepool { [Failure throwInstance]; }
    } @catch (...) {
        recordEvent('p');
    }
    @synchronized ((id)nil) { assert(returnThroughFinally() == 1); }
}

int main(void) {
#if defined(CLEAN)
    id lock = [NSObject new];
    @autoreleasepool { testHandlers(lock); }
    assert(!strcmp(events, "unfo01tpr") && liveCount == 0);
#elif defined(UNCAUGHT)
    @try { [Failure throwInstance]; } @catch (Timeout *other) {} // fault(UNCAUGHT)
#elif defined(RETHROWN)
    @try { [Failure throwInstance]; } @catch (...) { @throw; } // fault(RETHROWN)
#else
    (void)[Thrower new];
#endif
}
