// Filtering with a predicate that is made from a block.
#import <Foundation/Foundation.h>
#include <assert.h>

int main(void) {
    @autoreleasepool {
        NSObject *excluded = [NSObject new];
        NSPredicate *predicate = [NSPredicate predicateWithBlock:^BOOL(id object, NSDictionary *bindings) { return object != excluded; }];
        NSMutableArray *array = [NSMutableArray arrayWithObjects:[NSObject new], excluded, @2, nil];
        assert([[array filteredArrayUsingPredicate:predicate] isEqual:(@[array[0], @2])]);
        NSMutableSet *set = [NSMutableSet setWithArray:array];
        [set filterUsingPredicate:predicate];
        assert(set.count == 2 && ![set containsObject:excluded]);
        [set removeAllObjects];
        [array filterUsingPredicate:predicate];
        assert(array.count == 2 && [predicate evaluateWithObject:array[0]] && [array[1] isEqual:@2]);
    }
}
