// variants: BALANCED NO_RELEASE
// expect(BALANCED): clean
// expect(NO_RELEASE): leak
#import <Foundation/Foundation.h>
#import <objc/message.h>

static int live_count;
static CFMutableSetRef global_set;

static const void *retain_value(CFAllocatorRef allocator, const void *value) {
    live_count++;
    return CFRetain(value);
}

static void release_value(CFAllocatorRef allocator, const void *value) {
    live_count--;
#if !NO_RELEASE
    CFRelease(value);
#endif
}

static CFComparisonResult compare_values(const void *left, const void *right, void *info) {
    return (CFComparisonResult)[(__bridge id)left compare:(__bridge id)right] * *(int *)info;
}

static void check_collections(void) {
    CFArrayCallBacks array_callbacks = {0, retain_value, release_value};
    CFMutableArrayRef array = CFArrayCreateMutable(NULL, 0, &array_callbacks);
    CFArrayAppendValue(array, (__bridge void *)[NSObject new]);
    CFArrayRef copy = CFArrayCreateCopy(NULL, array);
    assert(live_count == 2);
    CFRelease(array);
    CFRelease(copy);
    assert(live_count == 0);

    CFDictionaryValueCallBacks value_callbacks = {0, retain_value, release_value};
    CFMutableDictionaryRef dictionary =
        CFDictionaryCreateMutable(NULL, 0, &kCFTypeDictionaryKeyCallBacks, &value_callbacks);
    CFDictionarySetValue(dictionary, CFSTR("key"), (__bridge void *)[NSObject new]);
    CFDictionarySetValue(dictionary, CFSTR("key"), (__bridge void *)[NSObject new]);
    assert(live_count == 1);
    CFRelease(dictionary);
    assert(live_count == 0);
}

static void check_heap(void) {
    int direction = -1;
    CFBinaryHeapCallBacks callbacks = {0, retain_value, release_value, NULL, compare_values};
    CFBinaryHeapCompareContext context = {0, &direction};
    CFBinaryHeapRef heap = CFBinaryHeapCreate(NULL, 0, &callbacks, &context);
    assert(!CFBinaryHeapGetMinimumIfPresent(heap, NULL));
    for (NSNumber *value in @[ @2, @9, @2, @5 ]) CFBinaryHeapAddValue(heap, (__bridge void *)value);
    assert([(__bridge id)CFBinaryHeapGetMinimum(heap) isEqual:@9]);
    CFBinaryHeapRemoveMinimumValue(heap);
    const void *values[3];
    CFBinaryHeapGetValues(heap, values);
    assert([(__bridge id)values[0] isEqual:@5] && CFBinaryHeapGetCount(heap) == 3);
    assert(CFBinaryHeapGetCountOfValue(heap, (__bridge void *)@2) == 2);
    assert(!CFBinaryHeapContainsValue(heap, (__bridge void *)@9));
    CFRelease(heap);
    assert(live_count == 0);
}

static NSUInteger get_range_size(const void *item) { return sizeof(NSRange); }

static void check_pointer_functions(void) {
    NSPointerFunctionsOptions copied = NSPointerFunctionsMallocMemory | NSPointerFunctionsCopyIn;
    NSPointerFunctions *keys =
        [NSPointerFunctions pointerFunctionsWithOptions:copied | NSPointerFunctionsCStringPersonality];
    NSPointerFunctions *values =
        [NSPointerFunctions pointerFunctionsWithOptions:copied | NSPointerFunctionsStructPersonality];
    values.sizeFunction = get_range_size;
    NSMapTable *table =
        [[NSMapTable alloc] initWithKeyPointerFunctions:keys valuePointerFunctions:values capacity:0];
    NSMapTable *other = [[NSMapTable alloc] initWithKeyPointerFunctions:table.keyPointerFunctions
                                                  valuePointerFunctions:table.valuePointerFunctions
                                                               capacity:0];
    void (*set_value)(id, SEL, const void *, const void *) = (void *)objc_msgSend;
    NSRange *(*get_value)(id, SEL, const void *) = (void *)objc_msgSend;
    char key[] = "name";
    NSRange range = {1, 2};
    set_value(other, @selector(setObject:forKey:), &range, key);
    key[0] = range.length = 0;
    assert(get_value([other copy], @selector(objectForKey:), "name") != NULL);
    assert(get_value(other, @selector(objectForKey:), "name")->length == 2);
    assert(get_value(other, @selector(objectForKey:), "other") == NULL);
}

int main(void) {
    @autoreleasepool {
        check_collections();
        check_heap();
        check_pointer_functions();
        CFSetCallBacks callbacks = {0, retain_value, release_value};
        global_set = CFSetCreateMutable(NULL, 0, &callbacks);
        CFSetAddValue(global_set, (__bridge void *)[NSObject new]);
    }
}
