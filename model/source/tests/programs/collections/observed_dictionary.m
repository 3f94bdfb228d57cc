// variants: ENTRIES REPLACEMENT COUNT
// expect(ENTRIES): clean
// unsupported(REPLACEMENT): of an observed dictionary
// unsupported(COUNT): observing the items of a collection
#import <Foundation/Foundation.h>

@interface Recorder : NSObject
@property NSMutableArray *values;
@end

@implementation Recorder
- (void)observeValueForKeyPath:(NSString *)path ofObject:(id)object change:(NSDictionary *)change context:(void *)context {
    [self.values addObject:change[NSKeyValueChangeNewKey]];
}
@end

int main(void) {
    @autoreleasepool {
        Recorder *recorder = [Recorder new];
        recorder.values = [NSMutableArray array];
        NSMutableDictionary *inner = [NSMutableDictionary dictionary], *outer = [@{@"inner": inner} mutableCopy];
        [outer addObserver:recorder forKeyPath:@"inner.key" options:NSKeyValueObservingOptionNew context:NULL];
#if defined(REPLACEMENT)
        [inner setDictionary:@{}];
#elif defined(COUNT)
        [inner addObserver:recorder forKeyPath:@"@count" options:0 context:NULL];
#endif
        [inner setObject:@1 forKey:@"key"];
        [inner setValue:@2 forKey:@"key"];
        inner[@"other"] = inner[@0] = @0;
        [inner removeObjectForKey:@"key"];
        [inner addEntriesFromDictionary:@{@"key": @3}];
        [inner removeAllObjects];
        CFDictionarySetValue((__bridge CFMutableDictionaryRef)inner, @"key", (__bridge void *)@4);
        outer[@"inner"] = @{@"key": @5};
        inner[@"key"] = @6;
        [outer removeObserver:recorder forKeyPath:@"inner.key"];
        outer[@"inner"] = nil;
        assert(([recorder.values isEqual:@[@1, @2, NSNull.null, @3, NSNull.null, @4, @5]]));
    }
}
