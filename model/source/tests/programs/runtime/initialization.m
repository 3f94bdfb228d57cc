// What triggers `+initialize`, for compiled classes and for those that are created at run time.
// flags: -fno-objc-arc
// expect: clean
#include <assert.h>
#include <objc/objc-internal.h>

static int callCount;
static Class lastClass;

@interface Base : NSObject
@end
@implementation Base
+ (void)initialize { callCount++; lastClass = self; }
@end

static void initializeOwn(Class self, SEL selector) { callCount += 10; }

static Class createSubclass(const char *superclassName, const char *name, IMP initializer) {
    Class class = objc_allocateClassPair(objc_getClass(superclassName), name, 0);
    if (initializer) class_addMethod(object_getClass(class), @selector(initialize), initializer, "v@:");
    objc_registerClassPair(class);
    return class;
}

int main(void) {
    Class inheriting = createSubclass("Base", "Inheriting", NULL);
    assert(callCount == 0);
    [[inheriting self] self];
    assert(callCount == 2 && lastClass == inheriting);

    id instance = class_createInstance(createSubclass("Base", "Instantiated", NULL), 0);
    assert(callCount == 2 && [instance self] && callCount == 3);
    object_setClass(instance, createSubclass("Base", "Assigned", NULL));
    assert(callCount == 4);
    [instance release];

    objc_retain(createSubclass("Base", "Retained", NULL));
    assert(callCount == 5);
    [[createSubclass("NSObject", "Overriding", (IMP)initializeOwn) self] self];
    assert(callCount == 15);
    class_getMethodImplementation(createSubclass("Base", "Inspected", NULL), @selector(init));
    objc_autorelease(createSubclass("Base", "Autoreleased", NULL));
    assert(callCount == 17);
}
