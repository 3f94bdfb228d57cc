// An object that is equal by number, whose hashes collide, and which counts its instances.
#import <Foundation/Foundation.h>
#include <assert.h>

#define ASSERT_RAISES(expected, ...) do { \
    BOOL raised = NO; \
    @try { __VA_ARGS__; } @catch (NSException *exception) { raised = [exception.name isEqual:expected]; } \
    assert(raised); \
} while (0)

static _Atomic int liveCount;

@interface Node : NSObject <NSCopying>
@property (nonatomic) long number;
@property (nonatomic, strong) id child;
@end

@implementation Node
- (instancetype)init { liveCount++; return [super init]; }
- (void)dealloc { liveCount--; }
- (NSUInteger)hash { return _number % 7; }
- (BOOL)isEqual:(Node *)other { return [other isKindOfClass:Node.class] && other.number == _number; }
- (NSComparisonResult)compare:(Node *)other { return (_number > other.number) - (_number < other.number); }
- (void)increment { _number++; }
- (id)copyWithZone:(NSZone *)zone {
    Node *copy = [Node new];
    copy.number = _number;
    return copy;
}
@end

static Node *createNode(long value) {
    Node *node = [Node new];
    node.number = value;
    return node;
}

// The numbers in enumeration order, as decimal digits.
static long joinDigits(id<NSFastEnumeration> nodes) {
    long digits = 0;
    for (Node *node in nodes) digits = digits * 10 + node.number;
    return digits;
}

static NSMutableArray *splitDigits(long digits) {
    NSMutableArray *nodes = [NSMutableArray array];
    for (; digits; digits /= 10) [nodes insertObject:createNode(digits % 10) atIndex:0];
    return nodes;
}
