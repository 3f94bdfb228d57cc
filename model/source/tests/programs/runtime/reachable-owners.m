// A global keeps alive what a read-only property holds, and memory whose address is in an NSValue.
// flags: -fno-objc-arc
// variants: REACHABLE UNREACHABLE
// expect(UNREACHABLE): leak
#import <Foundation/Foundation.h>
#include <stdlib.h>

@interface Registry : NSObject
@property (nonatomic, readonly) NSMutableArray *buffers;
@end

@implementation Registry
- (instancetype)init {
    if ((self = [super init])) _buffers = [NSMutableArray new];
    return self;
}
@end

static Registry *registry;

int main(void) {
    @autoreleasepool {
        registry = [Registry new];
        [registry.buffers addObject:[NSValue valueWithPointer:malloc(8)]];
#if UNREACHABLE
        [registry.buffers removeAllObjects];
#endif
    }
}
