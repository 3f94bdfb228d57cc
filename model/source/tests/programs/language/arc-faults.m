// Faults that ARC does not prevent.
// variants: CLEAN WEAK_IN_DEALLOC PROPERTY_CYCLE BLOCK_CYCLE CELL_CYCLE ASSOCIATION_CYCLE BRIDGED_LEAK BRIDGED_TWICE UNSAFE_PROPERTY OUT_PARAMETER EXCEPTION_LEAK NIL_BLOCK NIL_IVAR ESCAPED_BLOCK
// expect(CLEAN): clean
// expect(WEAK_IN_DEALLOC): weak-to-deallocating
// expect(PROPERTY_CYCLE): leak
// expect(BLOCK_CYCLE): leak
// expect(CELL_CYCLE): leak
// expect(ASSOCIATION_CYCLE): leak
// expect(BRIDGED_LEAK): leak
// expect(BRIDGED_TWICE): use-after-free | over-release
// expect(UNSAFE_PROPERTY): use-after-free
// expect(OUT_PARAMETER): use-after-free
// expect(EXCEPTION_LEAK): leak
// expect(NIL_BLOCK): nil-block-call
// expect(NIL_IVAR): null-dereference
// expect(ESCAPED_BLOCK): use-after-scope
#import <Foundation/Foundation.h>
#include <objc/runtime.h>

@interface Node : NSObject { @public int number; }
@property Node *next;
@property (unsafe_unretained) Node *unsafeNext;
@property (copy) void (^handler)(void);
@end
@implementation Node
#ifdef WEAK_IN_DEALLOC
- (void)dealloc { __weak id weakSelf = self; } // fault(WEAK_IN_DEALLOC)
#endif
@end

static void createInPool(Node **result) {
    @autoreleasepool { *result = [Node new]; }
}

static void throwObject(void) {
    Node *local = [Node new];
    @throw [NSObject new];
}

static int (^escaped)(void);
static void storeBlock(__attribute__((noescape)) int (^block)(void)) { escaped = block; }
static void passBlock(int number) { storeBlock(^{ return number; }); }

int main(void) {
    @autoreleasepool {
        Node *node = [Node new];
        node.next = [Node new];
#if defined(CLEAN)
        __weak Node *weakNode = node;
        node.handler = ^{ [weakNode self]; };
        objc_setAssociatedObject(node.next, "owner", node, OBJC_ASSOCIATION_ASSIGN);
#elif defined(PROPERTY_CYCLE)
        node.next.next = node;
#elif defined(BLOCK_CYCLE)
        node.handler = ^{ [node self]; };
#elif defined(CELL_CYCLE)
        __block void (^recurse)(void) = ^{ recurse(); };
#elif defined(ASSOCIATION_CYCLE)
        objc_setAssociatedObject(node.next, "owner", node, OBJC_ASSOCIATION_RETAIN);
#elif defined(BRIDGED_LEAK)
        void *pointer = (__bridge_retained void *)node;
#elif defined(BRIDGED_TWICE)
        (void)(__bridge_transfer id)(__bridge void *)node;
#elif defined(UNSAFE_PROPERTY)
        { Node *temporary = [Node new]; node.unsafeNext = temporary; }
        [node.unsafeNext self]; // fault(UNSAFE_PROPERTY)
#elif defined(OUT_PARAMETER)
        createInPool(&node); // fault(OUT_PARAMETER)
#elif defined(EXCEPTION_LEAK)
        @try { throwObject(); } @catch (...) {}
#elif defined(NIL_BLOCK)
        node.handler(); // fault(NIL_BLOCK)
#elif defined(NIL_IVAR)
        node.next.next->number = 1; // fault(NIL_IVAR)
#elif defined(ESCAPED_BLOCK)
        passBlock(1);
        escaped(); // fault(ESCAPED_BLOCK)
#endif
    }
}
