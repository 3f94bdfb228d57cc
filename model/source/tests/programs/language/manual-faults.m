// Faults of manual counting.
// flags: -fno-objc-arc
// variants: RELEASED_TWICE RELEASED_IN_DEALLOC RELEASED_THEN_DRAINED LOST_COUNT NO_SUPER_DEALLOC IVAR_NOT_RELEASED STACK_BLOCK POOL_TOKEN POOL_DRAINED_TWICE POOL_OF_OTHER_THREAD RETAINED_IN_DEALLOC
// expect(RELEASED_TWICE): use-after-free | over-release
// expect(RELEASED_IN_DEALLOC): over-release
// expect(RELEASED_THEN_DRAINED): use-after-free | over-release
// expect(LOST_COUNT): leak
// expect(NO_SUPER_DEALLOC): leak
// expect(IVAR_NOT_RELEASED): leak
// expect(STACK_BLOCK): use-after-scope
// expect(POOL_TOKEN): bad-pool-pop
// expect(POOL_DRAINED_TWICE): use-after-free
// expect(POOL_OF_OTHER_THREAD): bad-pool-pop
// expect(RETAINED_IN_DEALLOC): use-after-free
#import <Foundation/Foundation.h>
#include <pthread.h>

void *objc_autoreleasePoolPush(void);
void objc_autoreleasePoolPop(void *);

static id resurrected;

@interface Item : NSObject
@property (retain) id child;
@end
@implementation Item
- (void)dealloc {
#if defined(RELEASED_IN_DEALLOC)
    [self release];
#elif defined(RETAINED_IN_DEALLOC)
    resurrected = [self retain];
#endif
#ifndef NO_SUPER_DEALLOC
    [super dealloc];
#endif
}
@end

static int (^createBlock(int number))(void) {
    int (^block)(void) = ^{ return number; };
    return block;
}

static void *drainPool(void *pool) {
    [(id)pool drain];
    return NULL;
}

int main(void) {
    NSAutoreleasePool *pool = [NSAutoreleasePool new];
    Item *item = [Item new];
#if defined(RELEASED_TWICE)
    [item release];
#elif defined(RELEASED_THEN_DRAINED)
    [item autorelease];
#elif defined(LOST_COUNT)
    [item retain];
#elif defined(IVAR_NOT_RELEASED)
    item.child = [[NSObject new] autorelease];
#elif defined(STACK_BLOCK)
    createBlock(1)(); // fault(STACK_BLOCK)
#elif defined(POOL_TOKEN)
    void *outer = objc_autoreleasePoolPush(), *inner = objc_autoreleasePoolPush();
    objc_autoreleasePoolPop(outer);
    objc_autoreleasePoolPop(inner); // fault(POOL_TOKEN)
#elif defined(POOL_DRAINED_TWICE)
    [pool drain];
#elif defined(POOL_OF_OTHER_THREAD)
    pthread_t thread;
    pthread_create(&thread, NULL, drainPool, pool);
    pthread_join(thread, NULL);
#endif
    [item release]; // fault(RELEASED_TWICE)
    [resurrected self]; // fault(RETAINED_IN_DEALLOC)
    [pool drain];
}
