// variants: PRIMITIVES NO_PRIMITIVES
// expect(PRIMITIVES): clean
// unsupported(NO_PRIMITIVES): the collection subclass `Incomplete`
#import "Node.h"

@interface Stack : NSMutableArray
@property NSMutableArray *storage;
@end

@implementation Stack
- (NSUInteger)count { return _storage.count; }
- (id)objectAtIndex:(NSUInteger)index { return _storage[index]; }
- (void)insertObject:(id)object atIndex:(NSUInteger)index { [_storage insertObject:object atIndex:index]; }
- (void)removeObjectAtIndex:(NSUInteger)index { [_storage removeObjectAtIndex:index]; }
@end

@interface Countdown : NSEnumerator
@property long remaining;
@end

@implementation Countdown
- (id)nextObject {
    __autoreleasing Node *node = _remaining ? createNode(_remaining--) : nil;
    return node;
}
@end

@interface Identity : NSDictionary
@end

@implementation Identity
- (NSUInteger)count { return 3; }
- (id)objectForKey:(id)key { return key; }
- (NSEnumerator *)keyEnumerator {
    __autoreleasing Countdown *keys = [Countdown new];
    keys.remaining = 3;
    return keys;
}
@end

@interface Incomplete : NSArray
@end

@implementation Incomplete
@end

int main(void) {
    @autoreleasepool {
#ifdef NO_PRIMITIVES
        return [[Incomplete new] firstObject] != nil;
#endif
        Stack *stack = [Stack array];
        stack.storage = splitDigits(31);
        [stack addObjectsFromArray:splitDigits(42)];
        [stack sortUsingSelector:@selector(compare:)];
        [stack removeLastObject];
        assert(joinDigits(stack.storage) == 123 && joinDigits(stack) == 123 && [splitDigits(123) isEqual:stack]);
        assert(joinDigits([stack copy]) == 123 && [stack containsObject:createNode(2)]);
        Identity *identity = [Identity new];
        assert(joinDigits(identity) == 321 && joinDigits(identity.allValues) == 321);
        assert([[identity mutableCopy] isEqualToDictionary:identity]);
    }
    assert(liveCount == 0);
}
