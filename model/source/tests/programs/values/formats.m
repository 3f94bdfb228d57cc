// Formats give the text that Apple's C library and Foundation give.
// output: logged 1
// output: one line
// output: public 2 private
#import <Foundation/Foundation.h>
#import <os/log.h>

#define CHECK(expected, ...) do { \
    NSString *actual = [NSString stringWithFormat:__VA_ARGS__]; \
    NSCAssert([actual isEqualToString:expected], @"%@ is not %@", actual, expected); \
} while (0)

static NSString *formatList(NSString *format, ...) {
    va_list list;
    va_start(list, format);
    NSString *result = [[NSString alloc] initWithFormat:format arguments:list];
    va_end(list);
    return result;
}

int main(void) {
    @autoreleasepool {
        CHECK(@"-5|   42|42   |00042|+7| 7|  007|", @"%d|%5d|%-5d|%05d|%+d|% d|%5.3d|%.0d", -5, 42, 42, 42, 7, 7, 7, 0);
        CHECK(@"ff|0XFF|017|0|0x00ff|4294967295", @"%x|%#X|%#o|%#x|%#06x|%u", 255, 255, 15, 0, 255, -1);
        CHECK(@"-1|65535|-9223372036854775808|18446744073709551615", @"%hhd|%hu|%lld|%zu", (char)-1, (short)-1, LLONG_MIN, SIZE_MAX);
        CHECK(@"1.500000|2|0.12|-0.0|1.|-001.50", @"%f|%.0f|%.2f|%.1f|%#.0f|%07.2f", 1.5, 2.5, 0.125, -0.0, 1.0, -1.5);
        CHECK(@"1.234500e+03|1E-100|0.000000e+00|2e+00", @"%e|%.0E|%e|%.0e", 1234.5, 1e-100, 0.0, 2.5);
        CHECK(@"100000|1e+06|0.0001|1e-05|0|1.00000|1E+03", @"%g|%g|%g|%g|%g|%#g|%.3G", 1e5, 1e6, 1e-4, 1e-5, 0.0, 1.0, 999.9);
        CHECK(@"0x1.8p+0|0x0p+0|0X1.00P-1|0x1p-1074|0x1.2p+0", @"%a|%a|%.2A|%a|%.1a", 1.5, 0.0, 0.5, 5e-324, 0x1.28p0);
        CHECK(@"  inf|-INF|nan", @"%05f|%F|%+f", INFINITY, -INFINITY, NAN);
        CHECK(@"a|  ab|(null)|0x0|0x10|100%", @"%c|%4.2s|%s|%p|%p|100%%", 'a', "abc", (char *)NULL, NULL, (void *)16);
        CHECK(@"  1|1  |1.50", @"%*d|%*d|%.*f", 3, 1, -3, 1, 2, 1.5);
        CHECK(@"b a b   7", @"%2$@ %1$s %2$@ %4$*3$d", "a", @"b", 3, 7);
        CHECK(@"(null) 3 é 😀 hi", @"%@ %@ %C %C%C %S", nil, @3, (unichar)0xe9, (unichar)0xd83d, (unichar)0xde00, (unichar[]){'h', 'i', 0});
        assert([formatList(@"%d %.1f %@", 1, 2.0, @"three") isEqual:@"1 2.0 three"]);
        assert(formatList(@"%.70000f", 0.5).length == 70002);
        NSLog(@"logged %d", 1);
        NSLog(@"one line\n");
        os_log(OS_LOG_DEFAULT, "%{public}@ %d %{private}s", @"public", 2, "private");
        os_log_error(OS_LOG_DISABLED, "hidden");
    }
}
