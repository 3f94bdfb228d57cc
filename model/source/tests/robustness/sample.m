// A clean program with a class, a category, blocks, a `__block` variable and an exception.
#import <Foundation/Foundation.h>

@interface Node : NSObject
@property (copy) void (^action)(void);
@property (nonatomic, weak) Node *parent;
@end

@implementation Node
@end

@implementation Node (Running)
- (void)run {
    @synchronized (self) { self.action(); }
}
@end

int main(void) {
    @autoreleasepool {
        Node *node = [Node new], *parent = [Node new];
        __block id result;
        node.parent = parent;
        node.action = ^{ result = parent; };
        [node run];
        @try { @throw node; } @catch (Node *caught) { result = caught.parent; }
        dispatch_async(dispatch_get_main_queue(), ^{});
    }
}
