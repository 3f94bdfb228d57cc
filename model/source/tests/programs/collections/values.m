// expect: clean
#import "Node.h"

static void testDescriptions(void) {
    assert(([@[@1, @"a b", @[]].description isEqual:@"(\n    1,\n    \"a b\",\n        (\n    )\n)"]));
    assert(([@{@"b": @2, @"a": @"x"}.description isEqual:@"{\n    a = x;\n    b = 2;\n}"]));
    assert([[NSSet setWithObject:@1].description isEqual:@"{(\n    1\n)}"]);
    assert(([[@[@1, @"a"] componentsJoinedByString:@", "] isEqual:@"1, a"]));
}

static void testKeyValueCoding(void) {
    NSMutableDictionary *first = [NSMutableDictionary new], *second = [NSMutableDictionary new];
    NSArray *array = @[first, second];
    [array setValue:@2 forKey:@"rank"];
    [second setValue:nil forKey:@"rank"];
    assert(([[array valueForKey:@"rank"] isEqual:@[@2, NSNull.null]]));
    assert([[[NSSet setWithArray:array] valueForKey:@"rank"] isEqual:[NSSet setWithObject:@2]]);
}

static void testExceptions(void) {
    id none = nil;
    NSMutableArray *array = splitDigits(12);
    NSMutableDictionary *dictionary = [@{@1: @1, @2: @2} mutableCopy];
    // ARC releases no temporary when an exception is thrown, so the arguments are variables.
    Node *node = createNode(3);
    NSIndexSet *hugeSet = [NSIndexSet indexSetWithIndexesInRange:NSMakeRange(0, 1L << 60)];
    ASSERT_RAISES(NSRangeException, (void)array[2]);
    ASSERT_RAISES(NSRangeException, [array insertObject:node atIndex:3]);
    ASSERT_RAISES(NSRangeException, [array removeObjectsInRange:NSMakeRange(1, NSUIntegerMax)]);
    ASSERT_RAISES(NSRangeException, [array removeObjectsAtIndexes:hugeSet]);
    ASSERT_RAISES(NSInvalidArgumentException, [array addObject:none]);
    ASSERT_RAISES(NSInvalidArgumentException, [array addObjectsFromArray:(id)dictionary]);
    ASSERT_RAISES(NSInvalidArgumentException, [NSSet setWithObject:none]);
    ASSERT_RAISES(NSInvalidArgumentException, [dictionary setObject:none forKey:node]);
    ASSERT_RAISES(NSInvalidArgumentException, [dictionary removeObjectForKey:none]);
    NSEnumerator *keys = dictionary.keyEnumerator;
    [dictionary removeObjectForKey:keys.nextObject];
    ASSERT_RAISES(NSGenericException, [keys nextObject]);
    NSEnumerator *enumerator = array.objectEnumerator;
    [array addObject:enumerator.nextObject];
    ASSERT_RAISES(NSGenericException, [enumerator nextObject]);
    assert(joinDigits(array) == 121);
}

int main(void) {
    @autoreleasepool {
        testDescriptions();
        testKeyValueCoding();
        testExceptions();
    }
}
