// expect: clean
#import <Foundation/Foundation.h>

@interface Registry : NSMutableDictionary
@property NSMutableDictionary *storage;
@end

@implementation Registry
- (instancetype)initWithCapacity:(NSUInteger)capacity {
    self = [super init];
    _storage = [NSMutableDictionary dictionary];
    return self;
}
- (NSUInteger)count { return _storage.count; }
- (id)objectForKey:(id)key { return _storage[key]; }
- (NSEnumerator *)keyEnumerator { return _storage.keyEnumerator; }
- (void)setObject:(id)object forKey:(id)key { _storage[key] = object; }
@end

@interface Reversed : NSArray
@property NSArray *storage;
@end

@implementation Reversed
- (instancetype)initWithObjects:(const id[])objects count:(NSUInteger)count {
    self = [super init];
    _storage = [NSArray arrayWithObjects:objects count:count];
    return self;
}
- (NSUInteger)count { return _storage.count; }
- (id)objectAtIndex:(NSUInteger)index { return _storage[_storage.count - 1 - index]; }
@end

int main(void) {
    @autoreleasepool {
        NSDictionary *expected = @{@"first" : @1, @"second" : [NSObject new]};
        assert([[Registry dictionaryWithDictionary:expected].storage isEqual:expected]);
        assert([[Registry alloc] initWithObjectsAndKeys:nil].storage != nil);
        NSMutableString *text = [NSMutableString stringWithString:@"text"];
        Reversed *array = [[Reversed alloc] initWithArray:@[ text, @2 ] copyItems:YES];
        assert([array[0] isEqual:@2] && [array[1] isEqual:text] && array[1] != text);
    }
}
