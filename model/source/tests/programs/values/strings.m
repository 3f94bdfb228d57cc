// Strings, character sets and scanners behave as Foundation's do, and leak nothing.
#import <Foundation/Foundation.h>

#define EQUAL(actual, expected) NSCAssert([(actual) isEqual:(expected)], @"it is %@", (actual))

@interface Alphabet : NSString
@end

@implementation Alphabet
- (NSUInteger)length { return 3; }
- (unichar)characterAtIndex:(NSUInteger)index { return 'a' + index; }
@end

static void testIdentity(void) {
    NSString *heap = [NSString stringWithFormat:@"a long string %d", 1];
    assert([NSString stringWithUTF8String:"abc"] == [[NSString alloc] initWithString:@"abc"]);
    assert([heap copy] == heap && [@"x" copy] == @"x" && [heap mutableCopy] != heap);
    assert(heap.hash == @"a long string 1".hash && heap.hash == [[heap mutableCopy] hash]);
    assert(![heap isEqual:@1] && ![heap isEqualToString:nil] && [NSString string].length == 0);
    assert(@"é😀".length == 3 && [@"é😀" characterAtIndex:1] == 0xd83d);
    Alphabet *alphabet = [Alphabet new];
    assert([@"abc" isEqual:alphabet] && alphabet.hash == @"abc".hash && !strcmp(alphabet.UTF8String, "abc"));
    EQUAL(alphabet.uppercaseString, @"ABC");
}

static void testSearching(void) {
    assert(NSEqualRanges([@"abcabc" rangeOfString:@"bc"], NSMakeRange(1, 2)));
    assert([@"abcabc" rangeOfString:@"BC" options:NSBackwardsSearch | NSCaseInsensitiveSearch].location == 4);
    assert([@"abc" rangeOfString:@""].location == NSNotFound && ![@"abc" hasPrefix:@""]);
    assert([@"abc" hasPrefix:@"ab"] && ![@"abc" hasPrefix:@"b"] && [@"abc" hasSuffix:@"bc"] && [@"abc" containsString:@"b"]);
    assert([@"a1" rangeOfCharacterFromSet:NSCharacterSet.decimalDigitCharacterSet].location == 1);
    assert([@"B" compare:@"a"] == NSOrderedAscending && [@"B" localizedCompare:@"a"] == NSOrderedDescending);
    assert([@"A" caseInsensitiveCompare:@"a"] == NSOrderedSame);
    assert([@"v9" compare:@"v10" options:NSNumericSearch] == NSOrderedAscending);
    EQUAL([@"a-b-c" stringByReplacingOccurrencesOfString:@"-" withString:@"+="], @"a+=b+=c");
    EQUAL([@" a b\n" stringByTrimmingCharactersInSet:NSCharacterSet.whitespaceAndNewlineCharacterSet], @"a b");
    EQUAL([@"abc" commonPrefixWithString:@"abd" options:0], @"ab");
    EQUAL([@",a,,b" componentsSeparatedByString:@","], (@[@"", @"a", @"", @"b"]));
    EQUAL([@"a b" componentsSeparatedByCharactersInSet:NSCharacterSet.whitespaceCharacterSet], (@[@"a", @"b"]));
    __block NSString *lines = @"";
    [@"a\r\n\nb\n" enumerateLinesUsingBlock:^(NSString *line, BOOL *stop) { lines = [lines stringByAppendingFormat:@"<%@>", line]; }];
    EQUAL(lines, @"<a><><b>");
}

static void testDerivedStrings(void) {
    EQUAL([@"abcd" substringFromIndex:1], @"bcd");
    EQUAL([@"abcd" substringToIndex:1], @"a");
    EQUAL([@"abc" stringByPaddingToLength:6 withString:@". " startingAtIndex:1], @"abc . ");
    EQUAL(@"hello wORLD".capitalizedString, @"Hello World");
    NSMutableString *text = [NSMutableString stringWithString:@"b"];
    [text appendFormat:@"%d", 12];
    [text insertString:@"a" atIndex:0];
    [text deleteCharactersInRange:NSMakeRange(2, 1)];
    [text appendString:text];
    NSString *snapshot = [text copy];
    assert([text replaceOccurrencesOfString:@"b" withString:@"" options:0 range:NSMakeRange(0, text.length)] == 2);
    EQUAL(text, @"a2a2");
    EQUAL(snapshot, @"ab2ab2");
    assert(@" -12x".intValue == -12 && @"99999999999".intValue == INT_MAX && @"x".integerValue == 0);
    assert(@"1.5e2z".doubleValue == 150 && @".5".floatValue == 0.5f && @"yes".boolValue && !@"00".boolValue);
}

static void testPaths(void) {
    EQUAL(@"/a/b.tar.gz/".lastPathComponent, @"b.tar.gz");
    EQUAL(@"/a//b".pathComponents, (@[@"/", @"a", @"b"]));
    EQUAL([NSString pathWithComponents:@"/a/b".pathComponents], @"/a/b");
    EQUAL(@"/a/b.tar.gz".pathExtension, @"gz");
    EQUAL(@"/a/.b".stringByDeletingPathExtension, @"/a/.b");
    EQUAL(@"/a".stringByDeletingLastPathComponent, @"/");
    EQUAL([@"a/" stringByAppendingPathComponent:@"/b"], @"a/b");
    EQUAL([@"a/" stringByAppendingPathExtension:@"txt"], @"a.txt");
    EQUAL([@"a é" stringByAddingPercentEncodingWithAllowedCharacters:NSCharacterSet.URLQueryAllowedCharacterSet], @"a%20%C3%A9");
    EQUAL(@"a%20%C3%A9".stringByRemovingPercentEncoding, @"a é");
    assert(@"%2".stringByRemovingPercentEncoding == nil);
}

static void testEncodings(void) {
    char buffer[4];
    assert([@"abc" getCString:buffer maxLength:4 encoding:NSUTF8StringEncoding] && !strcmp(buffer, "abc"));
    assert(![@"abcd" getCString:buffer maxLength:4 encoding:NSUTF8StringEncoding]);
    assert(!strcmp(@"é".UTF8String, "\xc3\xa9") && ![@"é" cStringUsingEncoding:NSASCIIStringEncoding]);
    assert(@"literal".UTF8String == @"literal".UTF8String && [NSString stringWithUTF8String:"\xff"] == nil);
    assert([[NSString alloc] initWithBytes:"\xff" length:1 encoding:NSUTF8StringEncoding] == nil);
    NSData *data = [@"é😀" dataUsingEncoding:NSUTF16StringEncoding];
    assert(data.length == 8);
    EQUAL([[NSString alloc] initWithData:data encoding:NSUTF16StringEncoding], @"é😀");
}

static void testScanning(void) {
    NSMutableCharacterSet *set = NSMutableCharacterSet.letterCharacterSet;
    [set addCharactersInString:@"_"];
    [set removeCharactersInRange:NSMakeRange('x', 3)];
    assert([set characterIsMember:'_'] && [set characterIsMember:0xe9] && [set.invertedSet characterIsMember:'y']);
    NSScanner *scanner = [NSScanner scannerWithString:@"a_b = 12, 0xff 2.5;rest"];
    NSString *name, *rest;
    int integer;
    unsigned hexadecimal;
    double real;
    assert([scanner scanCharactersFromSet:set intoString:&name] && ![scanner scanInt:&integer]);
    assert([scanner scanString:@"=" intoString:NULL] && [scanner scanInt:&integer] && scanner.scanLocation == 8);
    assert([scanner scanString:@"," intoString:NULL] && [scanner scanHexInt:&hexadecimal] && [scanner scanDouble:&real]);
    assert([scanner scanUpToString:@"!" intoString:&rest] && scanner.atEnd);
    assert([name isEqual:@"a_b"] && integer == 12 && hexadecimal == 255 && real == 2.5 && [rest isEqual:@";rest"]);
}

int main(void) {
    @autoreleasepool {
        testIdentity();
        testSearching();
        testDerivedStrings();
        testPaths();
        testEncodings();
        testScanning();
    }
}
