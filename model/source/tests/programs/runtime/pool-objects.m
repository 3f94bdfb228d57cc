// An `NSAutoreleasePool` can be neither retained nor autoreleased.
// flags: -fno-objc-arc
// variants: DRAINED RETAINED AUTORELEASED
// expect(DRAINED): clean
// expect(RETAINED): uncaught-exception
// message(RETAINED): `retain`
// expect(AUTORELEASED): uncaught-exception
// message(AUTORELEASED): `autorelease`
#import <Foundation/Foundation.h>

int main(void) {
    NSAutoreleasePool *pool = [NSAutoreleasePool new];
    [[[[NSObject new] autorelease] retain] release];
#if defined(RETAINED)
    [pool retain]; // fault(RETAINED)
#elif defined(AUTORELEASED)
    [pool autorelease]; // fault(AUTORELEASED)
#endif
    [pool drain];
}
