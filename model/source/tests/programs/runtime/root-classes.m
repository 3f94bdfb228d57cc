// A root class that is built on the runtime's functions, and other uses of those functions.
// flags: -fno-objc-arc -fobjc-weak
// variants: BEHAVIOUR LATE_REPLACEMENT CLASS_MEMORY STALE_POOL
// expect(BEHAVIOUR): clean
// unsupported(LATE_REPLACEMENT): replacing `release` at run time
// unsupported(CLASS_MEMORY): the memory of a class
// expect(STALE_POOL): bad-pool-pop
// message(STALE_POOL): not open
#include <Block_private.h>
#include <assert.h>
#include <objc/objc-internal.h>

static int releaseCount, deallocCount;
extern const void *getPointer(const void *) __asm__("_objc_unretainedPointer");

static void countRelease(id self, SEL selector) {
    releaseCount++;
    _objc_rootRelease(self);
}

OBJC_ROOT_CLASS
@interface Root { Class isa; @public long number; __weak id weakObject; }
@end
@implementation Root
+ (void)load { class_addMethod(self, sel_registerName("release"), (IMP)countRelease, "v@:"); }
+ (id)allocWithZone:(void *)zone { return _objc_rootAllocWithZone(self, zone); }
+ (id)new { return _objc_rootInit(_objc_rootAlloc(self)); }
- (id)retain { return _objc_rootRetain(self); }
- (id)autorelease { return _objc_rootAutorelease(self); }
- (uintptr_t)retainCount { return _objc_rootRetainCount(self); }
- (void)dealloc {
    assert(_objc_rootIsDeallocating(self) && !_objc_rootTryRetain(self));
    deallocCount++;
    _objc_rootDealloc(self);
}
@end

static void testCounting(void) {
    Root *root = [Root new];
    assert(objc_isUniquelyReferenced(root) && getPointer(root) == root);
    assert(objc_getProperty(root, NULL, 0, YES) == objc_getClass("Root"));
    void *token = _objc_autoreleasePoolPush();
    assert(_objc_rootTryRetain(root) && !objc_isUniquelyReferenced(objc_autorelease(root)));
    _objc_autoreleasePoolPop(token);
    assert(releaseCount == 1 && !deallocCount);
    objc_release(root);
    assert(releaseCount == 2 && deallocCount == 1);
}

static void testCopy(void) {
    Root *original = [Root new];
    id target = [NSObject new];
    original->number = 7;
    original->weakObject = target;
    Root *copy = object_copy(original, 0);
    objc_release(original);
    @autoreleasepool { assert(copy->number == 7 && copy->weakObject == target && [copy retainCount] == 1); }
    [target release];
    assert(!copy->weakObject);
    objc_release(copy);
}

static void testAssignedValues(void) {
    id owner = [NSObject new];
    void *values[] = {(void *)1, (void *)4242, (void *)-1, @selector(new), &releaseCount, testCopy};
    for (int index = 0; index < 6; index++) {
        objc_setAssociatedObject(owner, values, values[index], OBJC_ASSOCIATION_ASSIGN);
        assert(objc_getAssociatedObject(owner, values) == values[index]);
    }
    [owner release];
}

static void testBlockImplementations(void) {
    int offset = 3;
    id block = Block_copy(^(id receiver, int number) { return number + offset; });
    assert(((struct Block_layout *)block)->descriptor->size == sizeof(struct Block_layout) + sizeof offset);
    IMP first = imp_implementationWithBlock(block), second = imp_implementationWithBlock(block);
    Block_release(block);
    assert(first != second && imp_removeBlock(first) && imp_getBlock(second) == block);
    assert(((int (*)(id, SEL, int))second)(nil, NULL, 4) == 7 && imp_removeBlock(second));
}

int main(void) {
    testBlockImplementations();
    testCounting();
    testCopy();
    testAssignedValues();
#ifdef LATE_REPLACEMENT
    class_replaceMethod(objc_getClass("Root"), sel_registerName("release"), (IMP)countRelease, "v@:");
#elif defined(CLASS_MEMORY)
    return ((void **)objc_getClass("Root"))[1] != NULL;
#elif defined(STALE_POOL)
    void *outer = objc_autoreleasePoolPush(), *inner = objc_autoreleasePoolPush();
    objc_autoreleasePoolPop(outer);
    objc_autoreleasePoolPop(inner); // fault(STALE_POOL)
#endif
}
