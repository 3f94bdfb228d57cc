// expect: clean
#import <Foundation/Foundation.h>

#define ASSERT_EQUAL(actual, expected) assert([(actual) isEqual:(expected)])

int main(void) {
    @autoreleasepool {
        NSString *text = @"app://user:p%40ss@example.test:8080/a%20b?x=1%262&flag&empty=#top";
        NSURLComponents *components = [NSURLComponents componentsWithURL:[NSURL URLWithString:text] resolvingAgainstBaseURL:NO];
        ASSERT_EQUAL(components.URL.absoluteString, text);
        ASSERT_EQUAL(components.password, @"p@ss");
        ASSERT_EQUAL(components.port, @8080);
        ASSERT_EQUAL(components.path, @"/a b");
        ASSERT_EQUAL(components.percentEncodedPath, @"/a%20b");
        ASSERT_EQUAL(components.queryItems[0], [NSURLQueryItem queryItemWithName:@"x" value:@"1&2"]);
        ASSERT_EQUAL(components.percentEncodedQueryItems[0].value, @"1%262");
        assert(!components.queryItems[1].value);
        ASSERT_EQUAL(components.queryItems[2].value, @"");

        NSURLComponents *copy = [components copy];
        ASSERT_EQUAL(copy, components);
        copy.user = copy.password = copy.fragment = nil;
        copy.port = nil;
        copy.queryItems = @[[NSURLQueryItem queryItemWithName:@"a b" value:@"c&d+e"]];
        ASSERT_EQUAL(copy.string, @"app://example.test/a%20b?a%20b=c%26d+e");
        ASSERT_EQUAL(components.string, text);
        copy.path = @"relative";
        assert(!copy.URL);

        ASSERT_EQUAL([NSURLComponents componentsWithString:@"app://[::1]:1"].string, @"app://[::1]:1");
        assert(![NSURLComponents componentsWithString:@"a b"] && ![NSURLComponents new].queryItems);
        @try {
            copy.percentEncodedPath = @"a b";
            assert(0);
        } @catch (NSException *exception) {
            ASSERT_EQUAL(exception.name, NSInvalidArgumentException);
        }
    }
}
