// variants: VALID FIELD SEPARATOR LOCALE
// expect(VALID): clean
// unsupported(FIELD): the date field `QQ`
// unsupported(SEPARATOR): only approximates the pattern
// unsupported(LOCALE): the locale `fr_FR`
#import <Foundation/Foundation.h>

static NSDateFormatter *create_formatter(NSString *pattern, NSInteger zone_offset) {
    NSDateFormatter *formatter = [NSDateFormatter new];
    formatter.locale = [NSLocale localeWithLocaleIdentifier:@"en_US_POSIX"];
    formatter.timeZone = [NSTimeZone timeZoneForSecondsFromGMT:zone_offset];
    formatter.dateFormat = pattern;
    return formatter;
}

static void check_date(NSString *pattern, NSInteger zone_offset, NSString *text, double unix_time) {
    NSDateFormatter *formatter = create_formatter(pattern, zone_offset);
    assert([[formatter stringFromDate:[NSDate dateWithTimeIntervalSince1970:unix_time]] isEqual:text]);
    assert([formatter dateFromString:text].timeIntervalSince1970 == unix_time);
}

int main(void) {
    @autoreleasepool {
        NSDateFormatter *formatter = create_formatter(@"yyyy-MM-dd", 0);
#if FIELD
        [create_formatter(@"QQ", 0) stringFromDate:NSDate.date];
#elif SEPARATOR
        [formatter dateFromString:@"2024/02/29"];
#elif LOCALE
        [NSLocale localeWithLocaleIdentifier:@"fr_FR"];
#endif
        check_date(@"yyyy-MM-dd'T'HH:mm:ssZZZZZ", 0, @"1970-01-01T00:00:00Z", 0);
        check_date(@"yyyy-MM-dd'T'HH:mm:ss.SSSXXX", -12600, @"1969-12-31T20:29:59.750-03:30", -0.25);
        check_date(@"EEE MMM dd HH:mm:ss Z yyyy", 3600, @"Sun Sep 09 02:46:40 +0100 2001", 1e9);
        check_date(@"EEEE, MMMM d, y 'o''clock'", 0, @"Thursday, February 29, 2024 o'clock", 1709164800);
        check_date(@"yyyyMMddHHmmss", 0, @"20380119031407", 2147483647);
        for (NSString *text in @[ @"2100-02-29", @"2024-13-01", @"2024-02", @"text", @"2024-01-01T00" ]) {
            assert([formatter dateFromString:text] == nil);
        }
        assert([formatter.timeZone isEqual:[NSTimeZone timeZoneWithName:@"GMT"]]);
        assert([NSLocale.currentLocale.localeIdentifier isEqual:@"en_US"]);
    }
}
