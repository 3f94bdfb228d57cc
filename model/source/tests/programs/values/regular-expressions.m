// Regular expressions match as ICU's do, or the check is inconclusive.
// variants: SUPPORTED LOOKAHEAD POSSESSIVE NON_ASCII FINAL_NEWLINE
// unsupported(LOOKAHEAD): the regular expression `a(?=b)`
// unsupported(POSSESSIVE): the regular expression `a++a`
// unsupported(NON_ASCII): non-ASCII text
// unsupported(FINAL_NEWLINE): line terminators
#import <Foundation/Foundation.h>

static NSRegularExpression *compile_pattern(NSString *pattern, NSRegularExpressionOptions options) {
    return [NSRegularExpression regularExpressionWithPattern:pattern options:options error:NULL];
}

static NSUInteger count_matches(NSString *pattern, NSRegularExpressionOptions options, NSString *text) {
    return [compile_pattern(pattern, options) numberOfMatchesInString:text options:0 range:NSMakeRange(0, text.length)];
}

static BOOL has_bounds(NSRange range, NSUInteger location, NSUInteger length) {
    return range.location == location && range.length == length;
}

int main(void) {
    @autoreleasepool {
#if LOOKAHEAD
        count_matches(@"a(?=b)", 0, @"ab");
#elif POSSESSIVE
        count_matches(@"a++a", 0, @"aa");
#elif NON_ASCII
        count_matches(@"\\w", 0, @"é");
#elif FINAL_NEWLINE
        count_matches(@"a$", 0, @"a\n");
#endif
        assert(count_matches(@"a*", 0, @"baab") == 4 && count_matches(@"[*+]+", 0, @"*+ +") == 2);
        assert(count_matches(@"A", NSRegularExpressionCaseInsensitive, @"aA") == 2);
        assert(count_matches(@"a.", NSRegularExpressionIgnoreMetacharacters, @"aba.") == 1);
        assert(count_matches(@"a.b", 0, @"a\nb") == 0 && count_matches(@"^.$", 0, @"a\nb") == 0);
        assert(count_matches(@"a.b", NSRegularExpressionDotMatchesLineSeparators, @"a\nb") == 1);
        assert(count_matches(@"^.$", NSRegularExpressionAnchorsMatchLines, @"a\nb") == 2);
        assert([[NSRegularExpression escapedPatternForString:@"1+1"] isEqual:@"1\\+1"]);

        NSString *text = @"😀 x=1 y=";
        NSRange range = NSMakeRange(0, text.length);
        NSRegularExpression *expression = compile_pattern(@"([a-z])=([0-9])?", 0);
        assert(expression.numberOfCaptureGroups == 2 && [expression isEqual:compile_pattern(expression.pattern, 0)]);
        NSArray<NSTextCheckingResult *> *matches = [expression matchesInString:text options:0 range:range];
        assert(matches.count == 2 && matches[0].numberOfRanges == 3 && has_bounds(matches[0].range, 3, 3));
        assert(has_bounds([matches[1] rangeAtIndex:1], 7, 1) && has_bounds([matches[1] rangeAtIndex:2], NSNotFound, 0));
        assert(![expression firstMatchInString:text options:NSMatchingAnchored range:range]);
        assert(has_bounds([expression rangeOfFirstMatchInString:text options:0 range:NSMakeRange(4, 5)], 7, 2));
        NSString *result = [expression stringByReplacingMatchesInString:text options:0 range:range withTemplate:@"$2\\$$10"];
        assert([result isEqual:@"😀 1$x0 $y0"]);
        __block int call_count = 0;
        [expression enumerateMatchesInString:text options:0 range:range
                                  usingBlock:^(NSTextCheckingResult *match, NSMatchingFlags flags, BOOL *stop) {
            call_count++;
            *stop = YES;
        }];
        assert(call_count == 1);

        assert(has_bounds([@"__new" rangeOfString:@"^_*" options:NSRegularExpressionSearch], 0, 2));
        result = [@"a  b c" stringByReplacingOccurrencesOfString:@"\\s+(B)" withString:@"-$1"
                                                         options:NSRegularExpressionSearch | NSCaseInsensitiveSearch
                                                           range:NSMakeRange(0, 6)];
        assert([result isEqual:@"a-b c"]);
    }
}
