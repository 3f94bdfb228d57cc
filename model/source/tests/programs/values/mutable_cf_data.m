// expect: clean
#import <Foundation/Foundation.h>

int main(void) {
    @autoreleasepool {
        CFDataRef original = CFDataCreate(NULL, (const UInt8 *)"abcdef", 6);
        CFMutableDataRef data = CFDataCreateMutableCopy(NULL, 0, original);
        CFDataReplaceBytes(data, CFRangeMake(1, 2), (const UInt8 *)"XYZ", 3);
        CFDataDeleteBytes(data, CFRangeMake(0, 1));
        CFDataSetLength(data, 4);
        CFDataIncreaseLength(data, 1);
        assert(CFDataGetLength(data) == 5 && memcmp(CFDataGetBytePtr(data), "XYZd", 5) == 0);
        assert(CFDataGetLength(original) == 6);
        CFRelease(data);
        CFRelease(original);
    }
}
