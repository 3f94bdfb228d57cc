// variants: VALID STYLE EXPONENT
// expect(VALID): clean
// unsupported(STYLE): the number style 2
// unsupported(EXPONENT): parsing `1e3` as a number
#import <Foundation/Foundation.h>

int main(void) {
    @autoreleasepool {
        NSNumberFormatter *formatter = [NSNumberFormatter new];
#if STYLE
        formatter.numberStyle = NSNumberFormatterCurrencyStyle;
#elif EXPONENT
        [formatter numberFromString:@"1e3"];
#endif
        assert([[formatter numberFromString:@"-012"] isEqual:@-12]);
        assert([[formatter numberFromString:@"0.25"] isEqual:@0.25]);
        for (NSString *text in @[ @"", @"a", @"*", @"12px" ]) assert(![formatter numberFromString:text]);
        assert([[formatter stringFromNumber:@1234.5] isEqual:@"1234"]);
        formatter.numberStyle = NSNumberFormatterDecimalStyle;
        assert([[formatter stringFromNumber:@-123456.7895] isEqual:@"-123,456.79"]);
        assert([[formatter stringFromNumber:@1000000] isEqual:@"1,000,000"]);
        assert([[formatter numberFromString:@"1,234.5"] isEqual:@1234.5]);
    }
}
