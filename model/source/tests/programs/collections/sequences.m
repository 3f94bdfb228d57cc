// expect: clean
#import "Node.h"

static void testReading(void) {
    Node *one = createNode(1);
    NSArray *array = @[one, createNode(2), createNode(3)];
    assert(array.count == 3 && array[0] == one && array.firstObject == one && [array.lastObject number] == 3);
    NSArray *empty = @[];
    assert(empty == [NSArray array] && empty == [[NSMutableArray new] copy] && !empty.lastObject);
    assert([array indexOfObject:createNode(2)] == 1 && [array indexOfObjectIdenticalTo:createNode(2)] == NSNotFound);
    assert([array indexOfObject:one inRange:NSMakeRange(1, 2)] == NSNotFound);
    assert([array copy] == array && [array isEqual:splitDigits(123)] && ![array isEqual:splitDigits(132)]);
    assert(array.hash == 3 && ![array respondsToSelector:@selector(addObject:)]);
    assert(joinDigits([NSArray arrayWithObjects:one, one, nil]) == 11);
    assert(joinDigits([[array arrayByAddingObject:one] subarrayWithRange:NSMakeRange(2, 2)]) == 31);
    NSArray *deep = [[NSArray alloc] initWithArray:array copyItems:YES];
    assert(deep[0] != one && [deep isEqualToArray:array]);
    assert(joinDigits(array.reverseObjectEnumerator) == 321 && joinDigits(array.objectEnumerator.allObjects) == 123);
    __block long digits = 0;
    [array enumerateObjectsWithOptions:NSEnumerationReverse usingBlock:^(Node *node, NSUInteger index, BOOL *stop) {
        digits = digits * 10 + node.number;
        *stop = index == 1;
    }];
    assert(digits == 32);
    BOOL (^isOdd)(id, NSUInteger, BOOL *) = ^BOOL(Node *node, NSUInteger index, BOOL *stop) { return node.number % 2; };
    assert([array indexOfObjectWithOptions:NSEnumerationReverse passingTest:isOdd] == 2);
    assert(joinDigits([array objectsAtIndexes:[array indexesOfObjectsPassingTest:isOdd]]) == 13);
    [array makeObjectsPerformSelector:@selector(increment)];
    assert(joinDigits(array) == 234);
}

static void testMutation(void) {
    NSMutableArray *array = splitDigits(12321);
    [array removeObject:array[1]];
    assert(joinDigits(array) == 131);
    array[3] = createNode(4);
    array[0] = createNode(5);
    [array exchangeObjectAtIndex:0 withObjectAtIndex:3];
    assert(joinDigits(array) == 4315);
    [array replaceObjectsInRange:NSMakeRange(1, 1) withObjectsFromArray:splitDigits(789)];
    [array removeLastObject];
    assert(joinDigits(array) == 47891);
    NSIndexSet *indexes = [NSIndexSet indexSetWithIndexesInRange:NSMakeRange(1, 2)];
    [array removeObjectsAtIndexes:indexes];
    [array insertObjects:splitDigits(23) atIndexes:indexes];
    [array setArray:array];
    assert(joinDigits(array) == 42391);
    for (Node *node in array.reverseObjectEnumerator) if (node.number % 2) [array removeObject:node];
    assert(joinDigits(array) == 42);
    for (Node *node in array) if (node.number == 2) [array removeLastObject];
    assert(joinDigits(array) == 4);
}

static void testSorting(void) {
    NSMutableArray *array = splitDigits(3141592);
    NSComparator compare = ^(Node *left, Node *right) { return [left compare:right]; };
    assert([array sortedArrayUsingComparator:^NSComparisonResult(id left, id right) { return 1; }].count == 7);
    NSSortDescriptor *descending = [NSSortDescriptor sortDescriptorWithKey:nil ascending:NO];
    assert(joinDigits([array sortedArrayUsingDescriptors:@[descending]]) == 9543211);
    id firstOne = array[1];
    [array sortUsingSelector:@selector(compare:)];
    assert(joinDigits(array) == 1123459 && array[0] == firstOne);
    NSRange all = NSMakeRange(0, 7);
    assert([array indexOfObject:firstOne inSortedRange:all options:NSBinarySearchingLastEqual usingComparator:compare] == 1);
    assert([array indexOfObject:createNode(7) inSortedRange:all options:NSBinarySearchingInsertionIndex usingComparator:compare] == 6);
}

static void testOrderedSets(void) {
    NSMutableOrderedSet *set = [NSMutableOrderedSet orderedSetWithArray:splitDigits(1218345)];
    NSArray *view = set.array;
    [set removeObject:createNode(8)];
    assert(joinDigits(set) == 12345 && [set[2] number] == 3 && [set indexOfObject:createNode(4)] == 3);
    [set insertObject:createNode(9) atIndex:1];
    [set exchangeObjectAtIndex:0 withObjectAtIndex:5];
    set[0] = createNode(2);
    assert(joinDigits(view) == 592341 && [set.set containsObject:createNode(9)] && joinDigits(set.set) == 592341);
    [set moveObjectsAtIndexes:[NSIndexSet indexSetWithIndex:1] toIndex:4];
    [set minusSet:[NSSet setWithObject:createNode(3)]];
    assert(joinDigits(set.reversedOrderedSet) == 19425);
    [set sortUsingComparator:^(Node *left, Node *right) { return [left compare:right]; }];
    assert([[set copy] isEqual:[NSOrderedSet orderedSetWithArray:splitDigits(12459)]]);
}

static void testIndexes(void) {
    NSMutableIndexSet *set = [NSMutableIndexSet indexSetWithIndexesInRange:NSMakeRange(2, 5)];
    [set removeIndex:4];
    [set addIndex:7];
    assert(set.count == 5 && set.firstIndex == 2 && set.lastIndex == 7 && ![set containsIndex:4]);
    assert([set indexGreaterThanIndex:3] == 5 && [set indexLessThanIndex:2] == NSNotFound);
    assert([set containsIndexesInRange:NSMakeRange(5, 3)] && [set isEqual:[set copy]]);
    [set shiftIndexesStartingAtIndex:6 by:-3];
    __block long digits = 0;
    [set enumerateIndexesUsingBlock:^(NSUInteger index, BOOL *stop) { digits = digits * 10 + index; }];
    NSUInteger buffer[2];
    NSRange range = NSMakeRange(0, 9);
    assert(digits == 234 && [set getIndexes:buffer maxCount:2 inIndexRange:&range] == 2 && range.location == 4);
    NSIndexPath *path = [NSIndexPath indexPathWithIndexes:buffer length:2], *parent = [NSIndexPath indexPathWithIndex:2];
    assert([path isEqual:[parent indexPathByAddingIndex:3]] && [parent compare:path] == NSOrderedAscending);
}

int main(void) {
    @autoreleasepool {
        testReading();
        testMutation();
        testSorting();
        testOrderedSets();
        testIndexes();
    }
    assert(liveCount == 0);
}
