// Each stage of forwarding, and invocations with every class of argument.
// expect: clean
#import <Foundation/Foundation.h>
#include <assert.h>
#include <objc/message.h>
#include <string.h>

typedef struct { double x, y, width, height; } Frame;
typedef struct { float red, green, blue; } Color;
typedef struct { long first, second, third; } Triple;
typedef struct { char letters[3]; } Tiny;
typedef struct { int number; float ratio; short level; } Mixed;
static int liveCount;

@protocol Optional
@optional
- (int)getOptional;
@end

@interface Target : NSObject <Optional>
@end
@implementation Target
- (instancetype)init { liveCount++; return [super init]; }
- (void)dealloc { liveCount--; }
- (Frame)move:(Frame)frame by:(float)offset { frame.height += offset; return frame; }
- (Color)blend:(Color)color with:(char)weight { color.blue *= weight; return color; }
- (Triple)add:(Triple)left to:(Triple)right { left.third += right.third; return left; }
- (Mixed)mix:(Tiny)tiny with:(Mixed)mixed { mixed.level += tiny.letters[2]; return mixed; }
- (Tiny)getTiny { return (Tiny){{1, 2, 3}}; }
- (short)negate:(short)number { return -number; }
- (id)pass:(id)object block:(int (^)(void))block text:(const char *)text { return block() == text[0] ? object : nil; }
@end

@interface Proxy : NSProxy { @public id target; }
@end
@implementation Proxy
- (NSMethodSignature *)methodSignatureForSelector:(SEL)selector { return [target methodSignatureForSelector:selector]; }
- (void)forwardInvocation:(NSInvocation *)invocation {
    if (invocation.selector == @selector(getOptional)) [invocation setReturnValue:&(int){8}];
    else [invocation invokeWithTarget:target];
}
@end

@interface Redirector : NSObject
@property id target;
@property (nonatomic) int resolved;
@property (class, nonatomic) int resolved;
@end
@implementation Redirector
@dynamic resolved;
@dynamic (class) resolved;
static int getFive(id self, SEL command) { return 5; }
+ (BOOL)resolveInstanceMethod:(SEL)selector { return selector == @selector(resolved) && class_addMethod(self, selector, (IMP)getFive, "i@:"); }
+ (BOOL)resolveClassMethod:(SEL)selector { return selector == @selector(resolved) && class_addMethod(object_getClass(self), selector, (IMP)getFive, "i@:"); }
- (id)forwardingTargetForSelector:(SEL)selector { return _target; }
@end

static void callMethods(Target *target) {
    assert([target move:(Frame){1, 2, 3, 4} by:.5f].height == 4.5);
    assert([target blend:(Color){1, 2, 3} with:-2].blue == -6);
    assert([target add:(Triple){1, 2, 3} to:(Triple){4, 5, 6}].third == 9);
    Mixed mixed = [target mix:[target getTiny] with:(Mixed){1, 2.5f, 4}];
    assert(mixed.ratio == 2.5f && mixed.level == 7 && [target negate:3] == -3);
    assert([target pass:target block:^{ return (int)'a'; } text:"a"] == target);
}

static void testForwarding(void) {
    Proxy *proxy = [Proxy alloc];
    proxy->target = [Target new];
    callMethods((id)proxy);
    assert(proxy.isProxy && proxy.class == Proxy.class && [proxy isKindOfClass:Target.class] && [(id)proxy getOptional] == 8);
    assert([proxy respondsToSelector:@selector(getTiny)] && [proxy conformsToProtocol:@protocol(Optional)]);
    Redirector *redirector = [Redirector new];
    redirector.target = proxy;
    callMethods((id)redirector);
    assert(redirector.resolved == 5 && [Redirector respondsToSelector:@selector(resolved)] && Redirector.resolved == 5);
    BOOL isCaught = NO;
    @try { [(id)Target.class getTiny]; } @catch (NSException *exception) { isCaught = YES; }
    assert(isCaught);
}

static void testInvocations(void) {
    SEL selector = @selector(pass:block:text:);
    NSMethodSignature *signature = [Target instanceMethodSignatureForSelector:selector];
    assert(signature.numberOfArguments == 5 && signature.methodReturnLength == 8 && !signature.isOneway);
    assert(!strcmp([signature getArgumentTypeAtIndex:4], "r*") && !strcmp(signature.methodReturnType, "@"));
    assert([signature isEqual:[NSMethodSignature signatureWithObjCTypes:"@@:@@?r*"]] && ![Target instanceMethodSignatureForSelector:@selector(resolved)]);
    NSInvocation *invocation = [NSInvocation invocationWithMethodSignature:signature];
    @autoreleasepool {
        id target = [Target new], argument = [Target new];
        char text[] = "b";
        int letter = 'b';
        id block = ^{ return letter; };
        invocation.target = target;
        invocation.selector = selector;
        [invocation setArgument:&(char *){text} atIndex:4];
        [invocation retainArguments];
        [invocation setArgument:&argument atIndex:2];
        [invocation setArgument:&block atIndex:3];
    }
    assert(liveCount == 2 && invocation.argumentsRetained);
    [invocation invoke];
    __unsafe_unretained id result, argument;
    [invocation getReturnValue:&result];
    [invocation getArgument:&argument atIndex:2];
    assert(result && result == argument);

    NSInvocation *call = [NSInvocation invocationWithMethodSignature:[NSMethodSignature signatureWithObjCTypes:"d@?d"]];
    double number = 2;
    [call setArgument:&number atIndex:1];
    [call invokeWithTarget:^(double value) { return value + number; }];
    [call getReturnValue:&number];
    assert(number == 4);
}

int main(void) {
    @autoreleasepool { testForwarding(); }
    @autoreleasepool { testInvocations(); }
    assert(liveCount == 0);
}
