// Numbers, boxes, data, dates and identifiers behave as Foundation's do, and leak nothing.
// flags: -Wno-objc-literal-compare
#import <Foundation/Foundation.h>

#define EQUAL(actual, expected) NSCAssert([(actual) isEqual:(expected)], @"it is %@", (actual))

static void testNumbers(void) {
    assert(@1 == [[NSNumber alloc] initWithInt:1] && @1 != @1L && @YES == (id)kCFBooleanTrue && @YES != @1);
    assert([@1 isEqual:@1.0] && [@1 isEqual:@YES] && (@1).hash == (@1.0f).hash && ![@1 isEqual:@"1"]);
    assert([@1.5f isEqual:@1.5] && (@1.5f).hash == (@1.5).hash && ![@0.1f isEqual:@0.1]);
    assert([@(-1) compare:@(ULLONG_MAX)] == NSOrderedAscending && [@(LLONG_MAX) compare:@(LLONG_MAX - 1)] == NSOrderedDescending);
    assert((@300).charValue == 44 && @(-2.7).intValue == -2 && (@0.5).boolValue && @(-1).unsignedIntegerValue == NSUIntegerMax);
    assert(*(@1).objCType == 'i' && *(@1u).objCType == 'q' && *(@NO).objCType == 'c' && *@(ULLONG_MAX).objCType == 'Q');
    EQUAL((@0.1).stringValue, @"0.1");
    EQUAL(@(-3.0f).description, @"-3");
    EQUAL(NSStringFromClass((@1).class), @"__NSCFNumber");
    short value;
    [@((short)-2) getValue:&value size:sizeof value];
    assert(value == -2);
}

static void testBoxes(void) {
    __weak id weakObject;
    NSValue *box;
    @autoreleasepool {
        id object = [NSObject new];
        weakObject = object;
        box = [NSValue valueWithNonretainedObject:object];
        assert(box.nonretainedObjectValue == object);
        EQUAL(box, [NSValue valueWithPointer:(__bridge void *)object]);
    }
    assert(weakObject == nil && [NSValue valueWithRange:NSMakeRange(1, 2)].rangeValue.length == 2);
    EQUAL(@(CGRectMake(1, 2, 3, 4)), [NSValue valueWithCGRect:CGRectMake(1, 2, 3, 4)]);
    assert(@(CGRectMake(1, 2, 3, 4)).CGRectValue.size.width == 3);
    typedef struct { char tag; int values[2]; } Record;
    Record record;
    [[NSValue valueWithBytes:&(Record){1, {2, 3}} objCType:@encode(Record)] getValue:&record];
    assert(record.values[1] == 3 && [NSNull null] == [NSNull new] && [NSNull null] == (id)kCFNull);
}

static void testData(void) {
    NSMutableData *data = [NSMutableData dataWithBytes:"abc" length:3];
    NSData *snapshot = [data copy];
    [data appendData:data];
    [data replaceBytesInRange:NSMakeRange(1, 2) withBytes:"X" length:1];
    data.length = 4;
    [data increaseLengthBy:1];
    ((char *)data.mutableBytes)[0] = 'A';
    assert(data.length == 5 && !memcmp(data.bytes, "AXab", 5) && [snapshot copy] == snapshot);
    assert([data rangeOfData:[snapshot subdataWithRange:NSMakeRange(0, 2)] options:0 range:NSMakeRange(0, 5)].location == 2);
    EQUAL(snapshot.description, @"{length = 3, bytes = 0x616263}");
    EQUAL([snapshot base64EncodedStringWithOptions:0], @"YWJj");
    EQUAL([[NSData alloc] initWithBase64EncodedString:@"YWJj" options:0], snapshot);
    __block int callCount = 0;
    @autoreleasepool {
        assert([NSData dataWithBytesNoCopy:malloc(4) length:4].length == 4);
        assert([NSMutableData dataWithBytesNoCopy:calloc(1, 4) length:4].length == 4);
        (void)[[NSData alloc] initWithBytesNoCopy:malloc(4) length:4 deallocator:^(void *bytes, NSUInteger length) {
            free(bytes);
            callCount++;
        }];
    }
    assert(callCount == 1 && [NSData data].bytes == NULL);
}

static void testDates(void) {
    NSDate *start = [NSDate date], *later = [start dateByAddingTimeInterval:10];
    assert([later timeIntervalSinceDate:start] == 10 && [start laterDate:later] == later);
    assert(start.timeIntervalSinceNow < 0 && CFAbsoluteTimeGetCurrent() > start.timeIntervalSinceReferenceDate);
    assert([NSDate.distantFuture compare:[NSDate new]] == NSOrderedDescending);
    EQUAL([NSDate dateWithTimeIntervalSince1970:951782461].description, @"2000-02-29 00:01:01 +0000");
    EQUAL(NSDate.distantFuture.description, @"4001-01-01 00:00:00 +0000");
    EQUAL([NSDate dateWithTimeIntervalSinceReferenceDate:1e300], [[NSDate alloc] initWithTimeIntervalSinceReferenceDate:1e300]);
}

static void testIdentifiers(void) {
    NSUUID *identifier = [NSUUID UUID];
    assert(![identifier isEqual:[NSUUID UUID]] && ![[NSUUID alloc] initWithUUIDString:@"12"]);
    EQUAL([[NSUUID alloc] initWithUUIDString:identifier.UUIDString.lowercaseString], identifier);
    NSURL *url = [NSURL URLWithString:@"https://ann:secret@example.com:8080/a%20b/c.txt?q=1#top"];
    EQUAL(([NSString stringWithFormat:@"%@ %@ %@ %@ %@ %@ %@", url.scheme, url.user, url.host, url.port, url.path, url.query, url.fragment]),
          @"https ann example.com 8080 /a b/c.txt q=1 top");
    url = [[[NSURL fileURLWithPath:@"/a/b"].URLByDeletingLastPathComponent URLByAppendingPathComponent:@"c d"] URLByAppendingPathExtension:@"e"];
    EQUAL(url.absoluteString, @"file:///a/c%20d.e");
    assert(url.fileURL && !url.host && ![NSURL URLWithString:@"a b"]);
    NSProcessInfo *process = NSProcessInfo.processInfo;
    assert([process isOperatingSystemAtLeastVersion:process.operatingSystemVersion] && process.processIdentifier == getpid());
    assert(NSClassFromString(@"NSString") == NSString.class && !NSClassFromString(@"Absent"));
    assert(NSSelectorFromString(NSStringFromSelector(@selector(length))) == @selector(length));
    assert(NSProtocolFromString(NSStringFromProtocol(@protocol(NSCopying))) == @protocol(NSCopying));
    EQUAL(NSStringFromRange(NSUnionRange(NSRangeFromString(@"{1, 2}"), NSMakeRange(5, 1))), @"{1, 5}");
}

static void testErrors(void) {
    NSError *error = [NSError errorWithDomain:@"Net" code:3 userInfo:@{NSLocalizedDescriptionKey: @"offline"}];
    EQUAL(error.description, @"Error Domain=Net Code=3 \"offline\" UserInfo={NSLocalizedDescription=offline}");
    EQUAL(error, [[NSError alloc] initWithDomain:@"Net" code:3 userInfo:[error.userInfo mutableCopy]]);
    NSError *plain = [NSError errorWithDomain:@"Net" code:3 userInfo:nil];
    EQUAL(plain.localizedDescription, @"The operation couldn’t be completed. (Net error 3.)");
    assert(![plain isEqual:error] && [plain.userInfo isEqual:@{}] && !plain.localizedFailureReason);
}

static void testCoreFoundation(void) {
    CFStringRef string = CFStringCreateWithCString(NULL, "a string on the heap", kCFStringEncodingUTF8);
    assert(CFGetRetainCount(CFRetain(string)) == 2 && CFStringGetLength(string) == 20);
    CFRelease(string);
    CFMutableStringRef copy = CFStringCreateMutableCopy(kCFAllocatorDefault, 0, CFAutorelease(string));
    CFStringAppendCString(copy, "!", kCFStringEncodingASCII);
    assert(CFEqual(copy, CFSTR("a string on the heap!")) && CFGetTypeID(copy) == CFStringGetTypeID());
    CFRelease(copy);
    CFNumberRef number = CFNumberCreate(NULL, kCFNumberDoubleType, &(double){2.5});
    int whole;
    assert(!CFNumberGetValue(number, kCFNumberIntType, &whole) && whole == 2 && CFNumberGetType(number) == kCFNumberFloat64Type);
    EQUAL((__bridge id)number, @2.5);
    CFRelease(number);
    CFDataRef data = CFDataCreate(NULL, (const UInt8 *)"xy", 2);
    assert(CFDataGetBytePtr(data)[1] == 'y');
    CFRelease(data);
}

int main(void) {
    @autoreleasepool {
        testNumbers();
        testBoxes();
        testData();
        testDates();
        testIdentifiers();
        testErrors();
        testCoreFoundation();
    }
}
