// Core Graphics' rectangles.
#import <Foundation/Foundation.h>
#include <assert.h>

#define ASSERT_RECT(actual, ...) assert(CGRectEqualToRect(actual, CGRectMake(__VA_ARGS__)))

int main(void) {
    CGRect square = CGRectMake(0, 0, 10, 10), flipped = CGRectMake(15, 8, -10, -4);
    assert(CGRectGetMinX(flipped) == 5 && CGRectGetMidY(flipped) == 6 && CGRectGetMaxX(flipped) == 15);
    assert(CGRectGetHeight(flipped) == 4 && CGRectStandardize(flipped).size.width == 10);
    ASSERT_RECT(CGRectUnion(square, flipped), 0, 0, 15, 10);
    ASSERT_RECT(CGRectUnion(CGRectNull, square), 0, 0, 10, 10);
    ASSERT_RECT(CGRectIntersection(square, flipped), 5, 4, 5, 4);
    ASSERT_RECT(CGRectInset(square, 1, 2), 1, 2, 8, 6);
    ASSERT_RECT(CGRectIntegral(CGRectOffset(square, 0.5, -0.5)), 0, -1, 11, 11);
    assert(CGRectIsNull(CGRectInset(square, 6, 0)) && CGRectIsNull(CGRectIntersection(square, CGRectNull)));
    assert(CGRectIsEmpty(CGRectZero) && !CGRectIsNull(CGRectZero) && !CGRectEqualToRect(square, flipped));
    assert(CGRectContainsPoint(square, CGPointZero) && !CGRectContainsPoint(square, CGPointMake(10, 5)));
    assert(CGRectContainsRect(CGRectInfinite, square) && !CGRectContainsRect(square, flipped));
    assert(CGRectIntersectsRect(square, flipped) && !CGRectIntersectsRect(square, CGRectOffset(square, 10, 0)));
}
