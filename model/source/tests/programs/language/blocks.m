// Blocks of every kind, under ARC.
// expect: clean
#import <Foundation/Foundation.h>
#include <assert.h>

typedef struct { long first, second, third; } Triple;
typedef struct { double x, y; } Position;
typedef struct { id strong; __weak id weak; } Holder;
typedef int (^Counter)(void);

@interface NSObject (Blocks)
- (void)invoke;
@end

static int liveCount;
@interface Item : NSObject
@property int number;
@end
@implementation Item
- (instancetype)init { liveCount++; return [super init]; }
- (void)dealloc { liveCount--; }
- (Counter)createReader { return ^{ return _number; }; }
@end

static Counter createCounter(int step) {
    __block int total = 0;
    return ^{ return total += step; };
}

static int callNow(__attribute__((noescape)) Counter block) { return block(); }
static Counter globalBlock = ^{ return 9; };

static void testScalars(void) {
    Counter first = createCounter(2), second = createCounter(3);
    assert(first() == 2 && first() == 4 && second() == 3 && globalBlock() == 9);
    assert([first copy] == first && [globalBlock copy] == globalBlock);
    char letter = 'a';
    Triple triple = {1, 2, 3};
    __block Triple shared = triple;
    __block char small = 1;
    __block __attribute__((aligned(16))) double aligned = 2;
    Triple (^change)(Position, float) = ^(Position position, float ratio) {
        shared.third += triple.second + position.y * ratio + small++ + aligned;
        return (Triple){letter, shared.third, 0};
    };
    triple.second = 100;
    assert(change((Position){0, 4}, .5f).second == 10 && shared.third == 10 && small == 2);
    assert(^{ return (Position){1, letter}; }().y == 'a');
    int (^add)(int, ...) = ^(int count, ...) {
        va_list list;
        va_start(list, count);
        int sum = va_arg(list, int) + va_arg(list, int);
        va_end(list);
        return sum;
    };
    assert(add(2, 3, 4) == 7);
    Counter blocks[3];
    for (int index = 0; index < 3; index++) {
        __block int own = index;
        blocks[index] = ^{ return own++ + index; };
    }
    assert(blocks[2]() == 4 && blocks[2]() == 5 && blocks[0]() == 0);
}

static void testObjects(void) {
    __block Item *strong = [Item new];
    __block __weak Item *weak = strong;
    __weak Item *capturedWeak = strong;
    __block __unsafe_unretained Item *unsafe = strong;
    __block Holder holder = {[Item new], strong};
    void (^replace)(void) = ^{
        @autoreleasepool { assert(weak == strong && capturedWeak == unsafe && holder.weak == strong); }
        strong = [Item new];
        assert(!weak && !capturedWeak && !holder.weak);
    };
    [(id)replace invoke];
    assert(liveCount == 2 && !weak);
    strong.number = 5;
    Counter reader = [strong createReader];
    Item *local = strong;
    assert(callNow(^{ return local.number + strong.number; }) == 10);
    local = strong = nil;
    assert(reader() == 5 && liveCount == 2);
}

static void testNesting(void) {
    Item *item = [Item new];
    __block int depth = 0;
    Counter (^outer)(int) = ^Counter(int offset) {
        __block int inner = offset;
        return ^{ return ^{ return ++depth + inner++ + item.number; }(); };
    };
    Counter counter = outer(10);
    assert(counter() == 11 && counter() == 13 && depth == 2);
    __block int (^factorial)(int) = ^(int number) { return number ? number * factorial(number - 1) : 1; };
    assert(factorial(5) == 120);
    factorial = nil;
    __block __weak int (^weakSum)(int);
    int (^sum)(int) = ^(int number) { return number ? number + weakSum(number - 1) : item.number; };
    weakSum = sum;
    assert(sum(4) == 10);
    assert([sum isKindOfClass:NSObject.class]);
    __block id unused = item;
    assert(callNow(^{ return callNow(^{ return unused == item; }); }));
}

int main(void) {
    void (*tests[])(void) = {testScalars, testObjects, testNesting};
    for (int index = 0; index < 3; index++) {
        @autoreleasepool { tests[index](); }
        assert(liveCount == 0);
    }
}
