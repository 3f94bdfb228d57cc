// Misuses of key-value observing, and its thread safety.
// variants: REMOVED NOT_REMOVED NOT_REGISTERED NOT_HANDLED CONCURRENT_REGISTRATION REMOVAL_RACE TO_MANY INITIAL_REMOVAL
// expect(REMOVED): clean
// expect(NOT_REMOVED): use-after-free
// expect(NOT_REGISTERED): uncaught-exception
// message(NOT_REGISTERED): NSRangeException
// expect(NOT_HANDLED): uncaught-exception
// expect(CONCURRENT_REGISTRATION): clean
// expect(REMOVAL_RACE): use-after-free
// expect(INITIAL_REMOVAL): uncaught-exception
// message(INITIAL_REMOVAL): NSRangeException
// unsupported(TO_MANY): mutableArrayValueForKey:
#import <Foundation/Foundation.h>
#include <assert.h>
#include <pthread.h>

@interface Model : NSObject
@property int count;
@end
@implementation Model
@end
static Model *model;

@interface Observer : NSObject
@property BOOL isNotified;
@end
@implementation Observer
- (instancetype)init {
    [model addObserver:self forKeyPath:@"count" options:0 context:NULL];
    return [super init];
}
#ifndef NOT_HANDLED
- (void)observeValueForKeyPath:(NSString *)path ofObject:(id)object change:(NSDictionary *)change context:(void *)context {
    self.isNotified = YES;
    if (context) [object removeObserver:self forKeyPath:path context:context]; // fault(INITIAL_REMOVAL)
}
#endif
#ifndef NOT_REMOVED
- (void)dealloc { [model removeObserver:self forKeyPath:@"count"]; }
#endif
@end

static void *observeBriefly(void *argument) {
    @autoreleasepool { (void)[Observer new]; }
    return NULL;
}

int main(void) {
    @autoreleasepool {
        model = [Model new];
#if defined(NOT_REGISTERED)
        [model removeObserver:model forKeyPath:@"count"];
#elif defined(INITIAL_REMOVAL)
        [model addObserver:[Observer new] forKeyPath:@"count" options:NSKeyValueObservingOptionInitial context:&model];
#elif defined(TO_MANY)
        [model mutableArrayValueForKey:@"count"];
#elif defined(CONCURRENT_REGISTRATION) || defined(REMOVAL_RACE)
        pthread_t thread;
        pthread_create(&thread, NULL, observeBriefly, NULL);
#ifdef REMOVAL_RACE
        model.count = 1;
#endif
#else
        observeBriefly(NULL);
#endif
        Observer *observer = [Observer new];
#if defined(CONCURRENT_REGISTRATION) || defined(REMOVAL_RACE)
        pthread_join(thread, NULL);
#endif
        model.count = 2; // fault(NOT_REMOVED)
        assert(observer.isNotified);
    }
}
