// The functions of objc/runtime.h.
// expect: clean
#import <Foundation/Foundation.h>
#include <assert.h>
#include <objc/message.h>
#include <string.h>

typedef struct { long first, second, third; } Triple;
static int liveCount;

@protocol Drawable <NSObject>
@property int layer;
@optional
+ (void)prepare:(int)count;
@end
@protocol Printable <Drawable>
@end

@interface Shape : NSObject <Drawable, NSCopying>
@property (nonatomic, copy) Shape *outline;
@property (weak) id delegate;
@property (unsafe_unretained) id owner;
@property (class, readonly) int kind;
@end
@implementation Shape
@synthesize layer;
+ (int)kind { return 4; }
- (instancetype)init { liveCount++; return [super init]; }
- (void)dealloc { liveCount--; }
- (id)copyWithZone:(NSZone *)zone { return [Shape new]; }
- (int)getFirst { return 1; }
- (int)getSecond { return 2; }
- (Triple)scale:(double)factor { return (Triple){0, 0, factor}; }
@end
@interface Circle : Shape
@end
@implementation Circle
@end

static int getTen(id self, SEL command) { return 10; }
static BOOL isText(const char *actual, const char *expected) { return !strcmp(actual, expected); }

static void testClasses(void) {
    Class meta = object_getClass(Shape.class);
    assert(objc_getClass("Shape") == Shape.class && !objc_getClass("Absent") && objc_getMetaClass("Shape") == meta);
    assert(class_isMetaClass(meta) && isText(class_getName(meta), "Shape") && isText(class_getName(Nil), "nil"));
    assert(class_getSuperclass(object_getClass(meta)) == NSObject.class && object_isClass(meta));
    assert(class_getInstanceSize(NSObject.class) == 8 && class_getInstanceSize(Shape.class) == 40);
    Class dynamic = objc_allocateClassPair(Shape.class, "Dynamic", 0);
    assert(!objc_getClass("Dynamic") && !objc_allocateClassPair(Shape.class, "Dynamic", 0));
    assert(class_addMethod(dynamic, @selector(getFirst), (IMP)getTen, "i@:"));
    assert(class_addMethod(object_getClass(dynamic), @selector(kind), (IMP)getTen, "i@:"));
    assert(class_addProtocol(dynamic, @protocol(Printable)) && !class_addProtocol(dynamic, @protocol(Drawable)));
    objc_registerClassPair(dynamic);
    Shape *shape = [Shape new], *created = [class_createInstance(objc_getClass("Dynamic"), 0) init];
    assert(object_setClass(shape, dynamic) == Shape.class && [shape getFirst] == 10 && [created getSecond] == 2);
    assert([dynamic kind] == 10 && [shape conformsToProtocol:@protocol(Printable)] && isText(object_getClassName(shape), "Dynamic"));
    object_setClass(created, Circle.class);
    assert([created getFirst] == 1);
    unsigned count, foundCount = 0;
    Class *classes = objc_copyClassList(&count);
    for (unsigned index = 0; index < count; index++) foundCount += class_getSuperclass(classes[index]) == Shape.class;
    assert(foundCount == 2 && objc_getClassList(NULL, 0) == count);
    free(classes);
}

static void testMethods(void) {
    Circle *circle = [Circle new];
    Method first = class_getInstanceMethod(Circle.class, @selector(getFirst)), second = class_getInstanceMethod(Shape.class, @selector(getSecond));
    assert(first == class_getInstanceMethod(Shape.class, @selector(getFirst)) && method_getName(first) == @selector(getFirst));
    assert(class_getClassMethod(Circle.class, @selector(kind)) && !class_getInstanceMethod(Shape.class, @selector(kind)));
    assert([circle getFirst] == 1);
    method_exchangeImplementations(first, second);
    assert([circle getFirst] == 2 && [circle getSecond] == 1);
    IMP old = method_setImplementation(first, (IMP)getTen);
    assert([circle getFirst] == 10 && ((int (*)(id, Method))method_invoke)(circle, first) == 10);
    assert(!class_addMethod(Shape.class, @selector(getFirst), old, "i@:"));
    assert(!class_replaceMethod(Circle.class, @selector(getFirst), old, "i@:") && [circle getFirst] == 2);
    struct objc_super target = {circle, Shape.class};
    assert(((int (*)(struct objc_super *, SEL))objc_msgSendSuper)(&target, @selector(getFirst)) == 10);

    Shape *captured = [Shape new];
    IMP block = imp_implementationWithBlock(^(id receiver, double factor) { return (Triple){receiver == circle, !!captured, 2 * factor}; });
    old = class_replaceMethod(Shape.class, @selector(scale:), block, NULL);
    Triple triple = [circle scale:3];
    assert(triple.first && triple.second && triple.third == 6);
    assert(class_replaceMethod(Shape.class, @selector(scale:), old, NULL) == block);
    assert(isText(_Block_signature((__bridge void *)imp_getBlock(block)), "{?=qqq}24@?0@8d16") && imp_removeBlock(block));

    Method scale = class_getInstanceMethod(Shape.class, @selector(scale:));
    char *result = method_copyReturnType(scale), buffer[4];
    method_getArgumentType(scale, 2, buffer, sizeof buffer);
    assert(isText(result, "{?=qqq}") && isText(buffer, "d") && method_getNumberOfArguments(scale) == 3 && !method_copyArgumentType(scale, 3));
    free(result);
    unsigned count;
    Method *methods = class_copyMethodList(Circle.class, &count);
    assert(count == 1 && isText(method_getTypeEncoding(methods[0]), "i@:") && !methods[1]);
    free(methods);
    SEL added = sel_registerName("addedAtRunTime");
    assert(added == sel_getUid("addedAtRunTime") && isText(sel_getName(added), "addedAtRunTime") && sel_registerName("init") == @selector(init));
    assert(class_getMethodImplementation(Shape.class, added) == _objc_msgForward && !class_respondsToSelector(Shape.class, added));
}

static void testMembers(void) {
    Shape *shape = [Circle new], *value = [Shape new];
    const char *names[] = {"_outline", "_delegate", "_owner"};
    for (int index = 0; index < 3; index++) {
        Ivar ivar = class_getInstanceVariable(Circle.class, names[index]);
        @autoreleasepool {
            object_setIvarWithStrongDefault(shape, ivar, value);
            assert(object_getIvar(shape, ivar) == value && isText(ivar_getName(ivar), names[index]));
        }
    }
    value = nil;
    assert(liveCount == 2);
    shape.outline = nil;
    assert(liveCount == 1 && !shape.delegate);
    unsigned count;
    Ivar *ivars = class_copyIvarList(Shape.class, &count);
    assert(count == 4 && ivar_getOffset(ivars[0]) == 8 && isText(ivar_getTypeEncoding(ivars[0]), "i"));
    free(ivars);
    objc_property_t property = class_getProperty(Circle.class, "outline");
    assert(isText(property_getName(property), "outline") && isText(property_getAttributes(property), "T@\"Shape\",C,N,V_outline"));
    objc_property_attribute_t *attributes = property_copyAttributeList(property, &count);
    char *variable = property_copyAttributeValue(property, "V");
    assert(count == 4 && isText(attributes[3].value, variable) && !property_copyAttributeValue(property, "W"));
    free(attributes);
    free(variable);
    assert(!class_copyPropertyList(Circle.class, &count) && count == 0 && class_getProperty(object_getClass(Shape.class), "kind"));
}

static void testProtocols(void) {
    Protocol *printable = objc_getProtocol("Printable");
    assert(printable == @protocol(Printable) && isText(protocol_getName(printable), "Printable") && !objc_getProtocol("Absent"));
    assert(protocol_conformsToProtocol(printable, @protocol(NSObject)) && !protocol_conformsToProtocol(@protocol(Drawable), printable));
    assert(class_conformsToProtocol(Shape.class, @protocol(Drawable)) && !class_conformsToProtocol(Circle.class, @protocol(Drawable)));
    assert(isText(protocol_getMethodDescription(printable, @selector(prepare:), NO, NO).types, "v20@0:8i16"));
    assert(!protocol_getMethodDescription(printable, @selector(prepare:), YES, NO).name);
    unsigned count;
    free(protocol_copyMethodDescriptionList(@protocol(Drawable), YES, YES, &count));
    assert(count == 2);
    free(protocol_copyPropertyList(@protocol(Drawable), &count));
    assert(count == 1);
    free(class_copyProtocolList(Shape.class, &count));
    assert(count == 2);
}

static void testAssociations(void) {
    static char key;
    Shape *owner = [Shape new], *value = [Shape new];
    objc_setAssociatedObject(owner, &key, value, OBJC_ASSOCIATION_RETAIN_NONATOMIC);
    objc_setAssociatedObject(owner, @selector(init), value, OBJC_ASSOCIATION_COPY);
    objc_setAssociatedObject(owner, NULL, ^{ return value; }, OBJC_ASSOCIATION_COPY_NONATOMIC);
    assert(objc_getAssociatedObject(owner, &key) == value && liveCount == 3 && !objc_getAssociatedObject(nil, &key));
    assert(((id (^)(void))objc_getAssociatedObject(owner, NULL))() == value);
    objc_removeAssociatedObjects(owner);
    assert(!objc_getAssociatedObject(owner, &key) && liveCount == 2);
    objc_setAssociatedObject(owner, &key, value, OBJC_ASSOCIATION_RETAIN);
    // What a class or an implementation holds is no leak.
    id permanent = [NSObject new];
    objc_setAssociatedObject(Shape.class, &key, [NSObject new], OBJC_ASSOCIATION_RETAIN);
    imp_implementationWithBlock(^{ return permanent; });
    assert(objc_getAssociatedObject(Shape.class, &key) && !objc_getAssociatedObject(Circle.class, &key));
}

int main(void) {
    void (*tests[])(void) = {testClasses, testMethods, testMembers, testProtocols, testAssociations};
    for (int index = 0; index < 5; index++) {
        @autoreleasepool { tests[index](); }
        assert(liveCount == 0);
    }
}
