// variants: ARRAY DICTIONARY WEAK_TABLE ENUMERATION CONCURRENT_BLOCK READS CACHE CONCURRENT_TEST
// expect(ARRAY): collection-race
// expect(DICTIONARY): collection-race
// expect(WEAK_TABLE): collection-race
// expect(ENUMERATION): collection-race
// expect(CONCURRENT_BLOCK): collection-race
// expect(READS): clean
// expect(CACHE): clean
// expect(CONCURRENT_TEST): clean
#import <Foundation/Foundation.h>
#include <assert.h>

static void runConcurrently(dispatch_block_t first, dispatch_block_t second) {
    dispatch_async(dispatch_get_global_queue(0, 0), first);
    second();
}

int main(void) {
    @autoreleasepool {
        id key = NSObject.class;
        NSMutableArray *array = [@[key, NSArray.class] mutableCopy];
#if defined(ARRAY)
        runConcurrently(^{ [array addObject:key]; }, ^{ (void)array.count; });
#elif defined(DICTIONARY)
        NSMutableDictionary *dictionary = [NSMutableDictionary new];
        runConcurrently(^{ dictionary[key] = key; }, ^{ (void)dictionary[key]; });
#elif defined(WEAK_TABLE)
        NSHashTable *table = [NSHashTable weakObjectsHashTable];
        runConcurrently(^{ [table addObject:array]; }, ^{ (void)table.allObjects; });
#elif defined(ENUMERATION)
        runConcurrently(^{ array[0] = key; }, ^{ for (id item in array) (void)item; });
#elif defined(CONCURRENT_BLOCK)
        NSMutableArray *results = [NSMutableArray new];
        [array enumerateObjectsWithOptions:NSEnumerationConcurrent usingBlock:^(id item, NSUInteger index, BOOL *stop) {
            [results addObject:item];
        }];
#elif defined(READS)
        dispatch_block_t read = ^{ for (id item in array) assert(item); };
        runConcurrently(read, read);
#elif defined(CACHE)
        NSCache *cache = [NSCache new];
        [cache setObject:[NSObject new] forKey:key];
        runConcurrently(^{ [cache setObject:[NSObject new] forKey:key]; }, ^{ assert([[cache objectForKey:key] self]); });
#else
        NSIndexSet *matches = [array indexesOfObjectsWithOptions:NSEnumerationConcurrent passingTest:^BOOL(id item, NSUInteger index, BOOL *stop) {
            return item != key;
        }];
        assert(matches.count == 1 && matches.firstIndex == 1);
#endif
    }
}
