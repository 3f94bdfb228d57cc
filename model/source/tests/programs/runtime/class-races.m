// The search finds the schedules in which a change to a class comes between two uses of it.
// variants: EXCHANGE SET_CLASS REGISTRATION ASSOCIATION ATOMIC_ASSOCIATION
// expect: assertion
// expect(ASSOCIATION): use-after-free
// expect(ATOMIC_ASSOCIATION): clean
#import <Foundation/Foundation.h>
#include <assert.h>
#include <objc/runtime.h>

#ifdef ATOMIC_ASSOCIATION
#define POLICY OBJC_ASSOCIATION_RETAIN
#else
#define POLICY OBJC_ASSOCIATION_RETAIN_NONATOMIC
#endif

@interface Base : NSObject
@end
@implementation Base
+ (int)getFirst { return 1; }
+ (int)getSecond { return 2; }
@end
@interface Derived : Base
@end
@implementation Derived
@end

static char key;

int main(void) {
    Base *object = [Base new];
    objc_setAssociatedObject(object, &key, [NSObject new], POLICY);
    dispatch_async(dispatch_get_global_queue(0, 0), ^{
#if defined(EXCHANGE)
        method_exchangeImplementations(class_getClassMethod(Base.class, @selector(getFirst)), class_getClassMethod(Base.class, @selector(getSecond)));
#elif defined(SET_CLASS)
        object_setClass(object, Derived.class);
#elif defined(REGISTRATION)
        objc_registerClassPair(objc_allocateClassPair(Base.class, "Dynamic", 0));
#else
        objc_setAssociatedObject(object, &key, nil, POLICY);
#endif
    });
#if defined(EXCHANGE)
    assert([Base getFirst] == [Base getFirst]);
#elif defined(SET_CLASS)
    assert(object.class == object.class);
#elif defined(REGISTRATION)
    assert(objc_getClass("Dynamic") || objc_allocateClassPair(Base.class, "Dynamic", 0));
#else
    @autoreleasepool { [objc_getAssociatedObject(object, &key) self]; }
#endif
}
