// A message with no method is a finding only if Apple's class has none either.
// variants: OWN_CLASS CLASS_METHOD WRONG_CLASS ABSTRACT PROXY IMMUTABLE DECLARED INHERITED UNKNOWN MISSING_CLASS BAD_INDEX UNRETAINED_ARGUMENT
// expect(OWN_CLASS): unrecognized-selector
// message(OWN_CLASS): -[Item unknown]: unrecognized selector sent to Item#1
// expect(CLASS_METHOD): unrecognized-selector
// message(CLASS_METHOD): +[Item run]
// expect(WRONG_CLASS): unrecognized-selector
// expect(ABSTRACT): unrecognized-selector
// expect(PROXY): unrecognized-selector
// expect(IMMUTABLE): mutated-immutable
// unsupported(DECLARED): -[NSObject finalize]
// unsupported(INHERITED): -[NSObject finalize]
// unsupported(UNKNOWN): -[NSString unknown]
// unsupported(MISSING_CLASS): NSURLSession
// expect(BAD_INDEX): uncaught-exception
// expect(UNRETAINED_ARGUMENT): use-after-free
#import <Foundation/Foundation.h>
#include <assert.h>
#include <objc/runtime.h>

@interface NSObject (Undefined)
- (void)unknown;
@end

@interface Item : NSObject
@end
@implementation Item
- (void)run { [self doesNotRecognizeSelector:_cmd]; }
- (void)finalize { [super finalize]; }
@end

int main(void) {
    @autoreleasepool {
        id item = [Item new], string = @"text";
        NSInvocation *invocation = [NSInvocation invocationWithMethodSignature:[item methodSignatureForSelector:@selector(self)]];
#if defined(OWN_CLASS)
        [item unknown]; // fault(OWN_CLASS)
#elif defined(CLASS_METHOD)
        [(id)Item.class run];
#elif defined(WRONG_CLASS)
        [string objectForKey:item];
#elif defined(ABSTRACT)
        [item run];
#elif defined(PROXY)
        [(id)[NSProxy alloc] run];
#elif defined(IMMUTABLE)
        [string appendString:string];
#elif defined(DECLARED)
        if ([string respondsToSelector:@selector(finalize)]) [string finalize];
#elif defined(INHERITED)
        [item finalize];
#elif defined(UNKNOWN)
        [string unknown];
#elif defined(MISSING_CLASS)
        objc_getClass("NSURLSession");
#elif defined(BAD_INDEX)
        [invocation setArgument:&item atIndex:2];
#elif defined(UNRETAINED_ARGUMENT)
        invocation.target = item;
        invocation.selector = @selector(self);
        item = nil;
        [invocation invoke]; // fault(UNRETAINED_ARGUMENT)
#endif
    }
}
