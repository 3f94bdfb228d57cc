// Two threads may read a string or data at once, but must order a mutation with other accesses.
// variants: STRING DATA READS
// expect: collection-race
// expect(READS): clean
#import <Foundation/Foundation.h>

int main(void) {
    @autoreleasepool {
        NSMutableString *text = [NSMutableString stringWithString:@"text"];
        NSMutableData *data = [NSMutableData dataWithCapacity:16];
        for (int index = 0; index < 2; index++) {
            dispatch_async(dispatch_get_global_queue(0, 0), ^{
                @autoreleasepool {
#if STRING
                    [text appendString:@"more"];
#elif DATA
                    [data appendBytes:"x" length:1];
#else
                    assert(!strcmp(text.UTF8String, @"text".UTF8String) && data.length == 0 && [NSUUID UUID]);
#endif
                }
            });
        }
    }
}
