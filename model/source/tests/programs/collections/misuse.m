// variants: BORROWED CYCLE IMMUTABLE MUTATED BLOCK_POOL
// expect(BORROWED): use-after-free
// expect(CYCLE): leak
// expect(IMMUTABLE): mutated-immutable
// expect(MUTATED): uncaught-exception
// message(MUTATED): was mutated while being enumerated
// expect(BLOCK_POOL): use-after-free
#import "Node.h"

int main(void) {
    @autoreleasepool {
        NSMutableDictionary *dictionary = [NSMutableDictionary new];
        Node *key = createNode(1);
        @autoreleasepool { dictionary[key] = createNode(2); }
#if defined(BORROWED)
        __unsafe_unretained Node *borrowed = dictionary[key];
        [dictionary removeAllObjects];
        [borrowed increment]; // fault(BORROWED)
#elif defined(CYCLE)
        [dictionary[key] setChild:@[dictionary]];
#elif defined(IMMUTABLE)
        [[dictionary copy] removeAllObjects]; // fault(IMMUTABLE)
#elif defined(MUTATED)
        NSMutableArray *array = splitDigits(12);
        for (Node *node in array) [array removeObject:node]; // fault(MUTATED)
#else
        __autoreleasing Node *result;
        Node *__autoreleasing *output = &result;
        [dictionary enumerateKeysAndObjectsUsingBlock:^(id key, id value, BOOL *stop) { *output = [Node new]; }];
        [result increment]; // fault(BLOCK_POOL)
#endif
    }
}
