// expect: clean
#import <Foundation/Foundation.h>

int main(void) {
    @autoreleasepool {
        NSMutableArray *array = [NSMutableArray arrayWithObjects:@"a b", @2, nil];
        NSString *expected = [NSString stringWithFormat:@"<__NSArrayM %p>(\na b,\n2\n)\n", array];
        assert([array.debugDescription isEqual:expected]);
        assert([[[array copy] debugDescription] hasPrefix:@"<__NSArrayI 0x"]);
    }
}
