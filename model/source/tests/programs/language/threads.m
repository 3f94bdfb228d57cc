// What the language makes safe between threads, and what it does not.
// variants: INITIALIZE ATOMIC_OBJECT PLAIN_OBJECT ATOMIC_STRUCT PLAIN_STRUCT SYNCHRONIZED UNSYNCHRONIZED LOCK_ORDER WEAK_LOAD THROWN_IN_LOCK
// expect(INITIALIZE): clean
// expect(ATOMIC_OBJECT): clean
// expect(PLAIN_OBJECT): use-after-free | over-release
// expect(ATOMIC_STRUCT): clean
// expect(PLAIN_STRUCT): assertion
// expect(SYNCHRONIZED): clean
// expect(UNSYNCHRONIZED): assertion
// expect(LOCK_ORDER): deadlock
// expect(WEAK_LOAD): clean
// expect(THROWN_IN_LOCK): clean
#import <Foundation/Foundation.h>
#include <assert.h>
#include <pthread.h>

typedef struct { long first, second, third; } Triple;
static int count;

@interface Lazy : NSObject
@end
@implementation Lazy
+ (void)initialize { count++; [self getCount]; count++; }
+ (int)getCount { return count; }
@end

@interface Model : NSObject
@property id atomicObject;
@property (nonatomic) id plainObject;
@property (weak) id weakObject;
@property Triple atomicTriple;
@property (nonatomic) Triple plainTriple;
@end
@implementation Model
@end

static Model *model;

static void *run(void *argument) {
    long index = (long)argument;
    @autoreleasepool {
#if defined(INITIALIZE)
        assert([Lazy getCount] == 2);
#elif defined(ATOMIC_OBJECT)
        if (index) model.atomicObject = [NSObject new]; else [model.atomicObject self];
#elif defined(PLAIN_OBJECT)
        model.plainObject = [NSObject new];
#elif defined(ATOMIC_STRUCT)
        if (index) model.atomicTriple = (Triple){1, 1, 1};
        else { Triple triple = model.atomicTriple; assert(triple.first == triple.third); }
#elif defined(PLAIN_STRUCT)
        if (index) model.plainTriple = (Triple){1, 1, 1};
        else { Triple triple = model.plainTriple; assert(triple.first == triple.third); }
#elif defined(SYNCHRONIZED)
        @synchronized (Model.class) { count++; }
#elif defined(UNSYNCHRONIZED)
        @synchronized ((id)nil) { count++; }
#elif defined(LOCK_ORDER)
        id locks[] = {model, Model.class};
        @synchronized (locks[index]) { @synchronized (locks[!index]) {} }
#elif defined(WEAK_LOAD)
        if (index) model.plainObject = nil; else [model.weakObject self];
#elif defined(THROWN_IN_LOCK)
        @try { @synchronized (Model.class) { count++; @throw Model.class; } } @catch (...) {}
#endif
    }
    return NULL;
}

int main(void) {
    model = [Model new];
    model.atomicObject = [NSObject new];
    @autoreleasepool { model.weakObject = model.plainObject = [NSObject new]; }
    pthread_t thread;
    pthread_create(&thread, NULL, run, (void *)1);
    run(NULL);
    pthread_join(thread, NULL);
#if defined(SYNCHRONIZED) || defined(UNSYNCHRONIZED) || defined(THROWN_IN_LOCK)
    assert(count == 2);
#endif
}
