// Misuse raises Foundation's exceptions, which a program can catch without a leak.
// flags: -fobjc-arc-exceptions
#import <Foundation/Foundation.h>

static NSException *catchException(void (^block)(void)) {
    @try {
        block();
    } @catch (NSException *exception) {
        return exception;
    }
    return nil;
}

#define RAISES(expectedName, ...) assert(catchException(^{ (void)(__VA_ARGS__); }).name == expectedName)

int main(void) {
    @autoreleasepool {
        RAISES(NSRangeException, [@"abc" characterAtIndex:3]);
        RAISES(NSRangeException, [@"abc" substringWithRange:NSMakeRange(1, NSUIntegerMax)]);
        RAISES(NSRangeException, [[NSMutableString string] insertString:@"a" atIndex:1]);
        RAISES(NSRangeException, [[NSData data] subdataWithRange:NSMakeRange(0, 1)]);
        RAISES(NSInvalidArgumentException, [@"abc" stringByAppendingString:nil]);
        RAISES(NSInvalidArgumentException, [@"abc" stringByAppendingString:(id)@1]);
        RAISES(NSInvalidArgumentException, [[NSString alloc] initWithString:nil]);
        RAISES(NSInvalidArgumentException, [NSMutableString stringWithUTF8String:NULL]);
        RAISES(NSInvalidArgumentException, [(NSMutableString *)@"abc" appendString:@"d"]);
        RAISES(NSInvalidArgumentException, [@1 compare:nil]);
        RAISES(NSInvalidArgumentException, [NSError errorWithDomain:nil code:0 userInfo:nil]);
        NSException *exception = catchException(^{ [NSException raise:@"Custom" format:@"code %d", 7]; });
        assert([exception.name isEqual:@"Custom"] && [exception.reason isEqual:@"code 7"] && !exception.userInfo);
        assert(catchException(^{ @throw exception; }) == exception);
        @try {
            NSCAssert(exception == nil, @"count %d", 2);
        } @catch (NSException *failure) {
            exception = failure;
        }
        assert(exception.name == NSInternalInconsistencyException && [exception.reason isEqual:@"count 2"]);
    }
}
