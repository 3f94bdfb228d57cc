// Each misuse of a value is a finding, and what is not modelled is inconclusive.
// variants: INNER_POINTER TAGGED_POINTER MUTATED_POINTER GROWN_DATA FREED_DATA DATA_BOUNDS NO_COPY IMMUTABLE THROW ASSERT RETHROW CF_NULL CF_LEAK ARGUMENTS OPTION FORMAT
// expect: use-after-free
// expect(DATA_BOUNDS): out-of-bounds
// expect(NO_COPY): bad-free
// expect(IMMUTABLE): mutated-immutable
// expect(THROW): uncaught-exception
// message(THROW): Custom: the reason
// expect(ASSERT): assertion
// message(ASSERT): `text.length == 0` is false: length 15
// expect(RETHROW): assertion
// expect(CF_NULL): crash
// expect(CF_LEAK): leak
// expect(ARGUMENTS): out-of-bounds
// unsupported(OPTION): the options 0x80
// unsupported(FORMAT): the format `%n`
#import <Foundation/Foundation.h>

int main(void) {
    const char *bytes = "";
    @autoreleasepool {
        NSString *text = [NSString stringWithFormat:@"a long string %d", 1];
        NSMutableData *data = [NSMutableData dataWithLength:4];
#if INNER_POINTER
        bytes = text.UTF8String;
#elif TAGGED_POINTER
        bytes = [text substringToIndex:1].UTF8String;
#elif MUTATED_POINTER
        NSMutableString *copy = [text mutableCopy];
        bytes = copy.UTF8String;
        [copy appendString:text];
        return *bytes; // fault(MUTATED_POINTER)
#elif GROWN_DATA
        bytes = data.mutableBytes;
        [data increaseLengthBy:100];
        return *bytes; // fault(GROWN_DATA)
#elif FREED_DATA
        bytes = data.bytes;
#elif DATA_BOUNDS
        return ((char *)data.bytes)[4];
#elif NO_COPY
        [NSData dataWithBytesNoCopy:(void *)bytes length:1];
#elif IMMUTABLE
        [(NSMutableString *)text appendString:text];
#elif THROW
        @throw [NSException exceptionWithName:@"Custom" reason:@"the reason" userInfo:nil];
#elif ASSERT
        NSCAssert(text.length == 0, @"length %lu", text.length); // fault(ASSERT)
#elif RETHROW
        @try {
            NSCParameterAssert(!text);
        } @catch (NSException *exception) {
            [exception raise];
        }
#elif CF_NULL
        CFRelease(NULL);
#elif CF_LEAK
        CFRetain((__bridge CFTypeRef)text);
#elif ARGUMENTS
        NSLog([@"%d" stringByAppendingString:@"%d"], 1);
#elif OPTION
        [text rangeOfString:@"a" options:NSDiacriticInsensitiveSearch];
#elif FORMAT
        NSLog([@"%" stringByAppendingString:@"n"], bytes);
#endif
    }
    return *bytes;
}
