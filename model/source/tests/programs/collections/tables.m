// expect: clean
#import "Node.h"

@interface Delegate : NSObject <NSCacheDelegate>
@property long evicted;
@end

@implementation Delegate
- (void)cache:(NSCache *)cache willEvictObject:(Node *)node { _evicted = _evicted * 10 + node.number; }
@end

static void testDictionaries(void) {
    Node *key = createNode(1), *value = createNode(5);
    NSMutableDictionary *dictionary = [@{key: value, createNode(8): createNode(4)} mutableCopy];
    assert(dictionary[key] == value && dictionary.allKeys[0] != key && !dictionary[createNode(15)]);
    NSDictionary *empty = @{};
    assert(empty == [NSDictionary dictionary] && [dictionary isEqual:[dictionary copy]] && ![dictionary isEqual:@{}]);
    dictionary[createNode(2)] = value;
    dictionary[key] = createNode(6);
    assert(joinDigits(dictionary) == 182 && joinDigits(dictionary.objectEnumerator) == 645);
    assert(joinDigits([dictionary keysSortedByValueUsingSelector:@selector(compare:)]) == 821);
    assert(joinDigits([dictionary keysOfEntriesPassingTest:^BOOL(id key, Node *node, BOOL *stop) { return node.number > 4; }]) == 12);
    dictionary[createNode(8)] = nil;
    [dictionary setDictionary:dictionary];
    assert(joinDigits(dictionary.allValues) == 65 && joinDigits([dictionary allKeysForObject:value]) == 2);
    assert(([NSDictionary dictionaryWithObjectsAndKeys:value, key, nil][key] == value));
    [dictionary removeAllObjects];
    for (long index = 0; index < 60; index++) dictionary[createNode(index)] = createNode(-index);
    for (long index = 0; index < 60; index++) if (index % 5 != 2) [dictionary removeObjectForKey:createNode(index)];
    for (long index = 0; index < 60; index++) assert([dictionary[createNode(index)] number] == (index % 5 == 2 ? -index : 0));
    assert(dictionary.count == 12);
}

static void testSets(void) {
    NSMutableSet *set = [NSMutableSet setWithArray:splitDigits(12813)];
    NSSet *other = [NSSet setWithArray:splitDigits(349)];
    assert(set.count == 4 && [set member:createNode(1)] == set.anyObject && [set intersectsSet:other] && ![set isSubsetOfSet:other]);
    [set unionSet:other];
    assert(joinDigits(set) == 128349 && [other isSubsetOfSet:set]);
    [set intersectSet:other];
    assert([set isEqualToSet:[NSSet setWithArray:splitDigits(943)]]);
    [set minusSet:set];
    assert(set.count == 0 && !set.anyObject);
    NSCountedSet *counted = [NSCountedSet setWithArray:splitDigits(1121)];
    [counted removeObject:createNode(1)];
    [counted removeObject:createNode(2)];
    assert(counted.count == 1 && [[counted copy] countForObject:createNode(1)] == 2);
}

static void testWeakCollections(void) {
    NSHashTable *table = [NSHashTable weakObjectsHashTable];
    NSMapTable *weakKeys = [NSMapTable weakToStrongObjectsMapTable], *weakValues = [NSMapTable strongToWeakObjectsMapTable];
    NSPointerArray *pointers = [NSPointerArray weakObjectsPointerArray];
    Node *survivor = createNode(9);
    for (long index = 0; index < 20; index++) @autoreleasepool {
        Node *node = index == 3 ? survivor : createNode(index + 10);
        [table addObject:node];
        [weakKeys setObject:survivor forKey:node];
        [weakValues setObject:node forKey:[node copy]];
        [pointers addPointer:(__bridge void *)node];
        assert([table containsObject:node] && [weakValues objectForKey:node] == node);
    }
    assert(table.count == 1 && table.anyObject == survivor && joinDigits(table) == 9 && joinDigits([table copy]) == 9);
    assert(joinDigits(weakKeys) == 9 && joinDigits(weakValues.objectEnumerator) == 9 && ![weakValues objectForKey:createNode(29)]);
    assert(pointers.count == 20 && ![pointers pointerAtIndex:0] && joinDigits(pointers.allObjects) == 9);
    [pointers compact];
    pointers.count = 2;
    assert(joinDigits(pointers) == 90);
}

static void testOptions(void) {
    Node *key = createNode(1);
    NSMapTable *map = [NSMapTable mapTableWithKeyOptions:NSMapTableObjectPointerPersonality valueOptions:NSMapTableCopyIn];
    [map setObject:key forKey:key];
    assert(![map objectForKey:createNode(1)] && [map objectForKey:key] != key && [[map objectForKey:key] isEqual:key]);
    CFMutableDictionaryRef raw = CFDictionaryCreateMutable(NULL, 0, NULL, NULL);
    CFDictionarySetValue(raw, (void *)0, (void *)7);
    CFDictionaryAddValue(raw, (void *)0, (void *)8);
    CFDictionaryReplaceValue(raw, (void *)1, (void *)8);
    assert(CFDictionaryGetCount(raw) == 1 && CFDictionaryGetValue(raw, 0) == (void *)7);
    (void)(__bridge_transfer id)raw;
    NSMutableDictionary *bridged = (__bridge_transfer id)CFDictionaryCreateMutable(NULL, 0, &kCFTypeDictionaryKeyCallBacks, &kCFTypeDictionaryValueCallBacks);
    CFDictionarySetValue((__bridge CFMutableDictionaryRef)bridged, (__bridge void *)key, (__bridge void *)createNode(2));
    assert(bridged.allKeys[0] == key && [bridged[createNode(1)] number] == 2);
    CFArrayCallBacks callbacks = kCFTypeArrayCallBacks;
    callbacks.equal = NULL;
    NSMutableArray *identities = (__bridge_transfer id)CFArrayCreateMutable(NULL, 0, &callbacks);
    [identities addObject:key];
    assert([identities containsObject:key] && ![identities containsObject:createNode(1)]);
    NSMutableSet *unowned = (__bridge_transfer id)CFSetCreateMutable(NULL, 0, NULL);
    int countBefore = liveCount;
    @autoreleasepool { [unowned addObject:createNode(3)]; }
    assert(liveCount == countBefore && unowned.count == 1);
}

static void testCache(void) {
    NSCache *cache = [NSCache new];
    Delegate *delegate = [Delegate new];
    cache.delegate = delegate;
    cache.countLimit = 3;
    for (Node *node in splitDigits(12345)) [cache setObject:node forKey:node cost:node.number];
    assert(delegate.evicted == 12 && ![cache objectForKey:createNode(2)] && [cache objectForKey:createNode(3)]);
    cache.totalCostLimit = 9;
    [cache removeObjectForKey:createNode(5)];
    assert(delegate.evicted == 1235 && [cache objectForKey:createNode(4)]);
}

int main(void) {
    @autoreleasepool {
        testDictionaries();
        testSets();
        testWeakCollections();
        testOptions();
        testCache();
    }
    assert(liveCount == 0);
}
