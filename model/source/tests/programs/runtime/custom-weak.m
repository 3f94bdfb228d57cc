// Classes that customize weak references, and weak variables that are written without the runtime.
// flags: -fno-objc-arc -fobjc-weak
// variants: MESSAGES REFUSED_STORE OWN_COUNT_RACE UNCHECKED_COUNT_RACE OVERWRITTEN
// expect(MESSAGES): clean
// expect(REFUSED_STORE): weak-to-deallocating
// message(REFUSED_STORE): allowsWeakReference
// expect(OWN_COUNT_RACE): clean
// expect(UNCHECKED_COUNT_RACE): assertion | use-after-free
// expect(OVERWRITTEN): crash
// message(OVERWRITTEN): objc_storeWeak
#include <assert.h>
#include <objc/objc-internal.h>
#include <pthread.h>
#include <stdatomic.h>

static id slot, otherSlot;

@interface Selective : NSObject
@property BOOL refusesStores, refusesLoads;
@property int storeCount, loadCount;
@end
@implementation Selective
- (BOOL)allowsWeakReference { _storeCount++; return !_refusesStores && [super allowsWeakReference]; }
- (BOOL)_tryRetain { _loadCount++; return !_refusesLoads && [super _tryRetain]; }
- (void)dealloc {
    assert([self _isDeallocating] && ![super _tryRetain] && !objc_loadWeakRetained(&slot));
    [super dealloc];
}
@end

@interface SelfCounted : NSObject { atomic_int count; }
@end
@implementation SelfCounted
- (instancetype)init { count = 1; return self; }
- (instancetype)retain { count++; return self; }
- (oneway void)release { if (count-- == 1) [self dealloc]; }
- (BOOL)retainWeakReference {
    int old = count;
#ifdef UNCHECKED_COUNT_RACE
    return old > 0 && [self retain];
#else
    while (old > 0 && !atomic_compare_exchange_strong(&count, &old, old + 1)) {}
    return old > 0;
#endif
}
- (void)dealloc { assert(count == 0); [super dealloc]; }
@end

static void *loadSlot(void *argument) {
    [objc_loadWeakRetained(&slot) release];
    return NULL;
}

int main(void) {
    Selective *object = [Selective new];
#if defined(MESSAGES)
    assert(objc_storeWeak(&slot, object) == object && object.storeCount == 1);
    assert(objc_loadWeakRetained(&slot) == object && object.loadCount == 1 && object.retainCount == 2);
    [object release];
    objc_copyWeak(&otherSlot, &slot);
    assert(otherSlot == object && object.storeCount == 2 && object.loadCount == 2);
    object.refusesLoads = object.refusesStores = YES;
    assert(!objc_loadWeakRetained(&slot) && slot == object);
    assert(!objc_storeWeakOrNil(&otherSlot, object) && !otherSlot && object.retainCount == 1);
#elif defined(REFUSED_STORE)
    object.refusesStores = YES;
    objc_storeWeak(&slot, object); // fault(REFUSED_STORE)
#elif defined(OVERWRITTEN)
    objc_storeWeak(&slot, object);
    slot = [NSObject new]; // fault(OVERWRITTEN)
#else
    SelfCounted *counted = [SelfCounted new];
    objc_storeWeak(&slot, counted);
    pthread_t thread;
    pthread_create(&thread, NULL, loadSlot, NULL);
    [counted release];
    pthread_join(thread, NULL);
#endif
    [object release];
    assert(!slot);
}
