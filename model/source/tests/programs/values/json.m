// variants: VALID INVALID_OBJECT TRAILING_COMMA CYCLE
// expect(VALID): clean
// expect(INVALID_OBJECT): uncaught-exception
// unsupported(TRAILING_COMMA): a trailing comma
// unsupported(CYCLE): levels deep
#import <Foundation/Foundation.h>

static id parse_json(NSString *text, NSJSONReadingOptions options, NSError **error) {
    NSData *data = [text dataUsingEncoding:NSUTF8StringEncoding];
    return [NSJSONSerialization JSONObjectWithData:data options:options error:error];
}

static NSString *format_json(id object, NSJSONWritingOptions options) {
    NSData *data = [NSJSONSerialization dataWithJSONObject:object options:options error:NULL];
    return [[NSString alloc] initWithData:data encoding:NSUTF8StringEncoding];
}

int main(void) {
    @autoreleasepool {
#if INVALID_OBJECT
        format_json(@[ [NSObject new] ], 0);
#elif TRAILING_COMMA
        parse_json(@"[1,]", 0, NULL);
#elif CYCLE
        NSMutableArray *cycle = [NSMutableArray array];
        [cycle addObject:cycle];
        format_json(cycle, 0);
#endif
        NSString *text = @"{\"b\":[1,-2,0.5,true,null,18446744073709551615],\"a\":\"é\\/\\n\"}";
        NSDictionary *expected =
            @{@"b" : @[ @1, @-2, @0.5, @YES, NSNull.null, @UINT64_MAX ], @"a" : @"é/\n"};
        assert([parse_json(text, 0, NULL) isEqual:expected]);
        assert([format_json(expected, 0) isEqual:text]);
        assert(![parse_json(text, 0, NULL) isKindOfClass:NSMutableDictionary.class]);
        [parse_json(text, NSJSONReadingMutableContainers, NULL)[@"b"] addObject:@3];
        [parse_json(text, NSJSONReadingMutableLeaves, NULL)[@"a"] appendString:@"!"];

        NSError *error;
        assert(!parse_json(@"{\"a\"", 0, &error) && error.code == 3840);
        assert(!parse_json(@"7", 0, NULL));
        assert([parse_json(@"7", NSJSONReadingFragmentsAllowed, NULL) isEqual:@7]);

        assert([format_json(@{@"a" : @[ @1 ]}, NSJSONWritingPrettyPrinted)
            isEqual:@"{\n  \"a\" : [\n    1\n  ]\n}"]);
        assert([format_json(@{@"B" : @0, @"a10" : @0, @"a9" : @0}, NSJSONWritingSortedKeys)
            isEqual:@"{\"a9\":0,\"a10\":0,\"B\":0}"]);
        assert([NSJSONSerialization isValidJSONObject:expected]);
        for (id invalid in @[ @"text", @[ @(NAN) ], @{@1 : @2}, @[ NSDate.date ] ]) {
            assert(![NSJSONSerialization isValidJSONObject:invalid]);
        }
    }
}
