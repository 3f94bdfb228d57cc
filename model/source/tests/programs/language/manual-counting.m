// Manual counting: pools, blocks, overridden counting methods and a root class.
// flags: -fno-objc-arc -fobjc-weak
// expect: clean
#import <Foundation/Foundation.h>
#include <assert.h>
#include <objc/runtime.h>

static int liveCount, retainCalls, releaseCalls, autoreleaseCalls;

@interface Item : NSObject
@property (retain) id atomicObject;
@property (nonatomic, retain) id plainObject;
@property (assign) id delegate;
@property (weak) id weakObject;
@property (copy) int (^block)(void);
@end
@implementation Item
+ (id)allocWithZone:(NSZone *)zone { liveCount++; return [super allocWithZone:zone]; }
- (void)dealloc {
    liveCount--;
    [_atomicObject release];
    self.plainObject = nil;
    [_block release];
    [super dealloc];
}
@end

@interface Logged : Item
@end
@implementation Logged
- (id)retain { retainCalls++; return [super retain]; }
- (oneway void)release { releaseCalls++; [super release]; }
- (id)autorelease { autoreleaseCalls++; return [super autorelease]; }
@end

@interface SelfCounted : Item { int extraCount; }
@end
@implementation SelfCounted
- (id)retain { extraCount++; return self; }
- (oneway void)release { if (extraCount-- == 0) [self dealloc]; }
@end

@interface Immortal : NSObject
@end
@implementation Immortal
- (id)retain { return self; }
- (oneway void)release {}
- (id)autorelease { return self; }
@end
static Immortal *immortal;

OBJC_ROOT_CLASS
@interface Root { Class isa; int count; }
@end
@implementation Root
+ (void)initialize { liveCount += 10; }
+ (id)alloc { return class_createInstance(self, 0); }
- (id)init { count = 1; return self; }
- (id)retain { count++; return self; }
- (void)release { if (--count == 0) { liveCount -= 10; object_dispose(self); } }
- (BOOL)hasClass:(Class)expected { return object_getClass(self) == expected; }
@end

static void testCounts(void) {
    Item *owner = [[Item new] autorelease], *item = [[Item alloc] init];
    owner.atomicObject = owner.plainObject = owner.delegate = item;
    assert(item.retainCount == 3);
    @autoreleasepool { assert(owner.atomicObject == item && item.retainCount == 4); }
    owner.weakObject = item;
    owner.atomicObject = owner.plainObject = nil;
    [item release];
    assert(!owner.weakObject && liveCount == 1);
    @try { @throw [[Item new] autorelease]; } @catch (Item *exception) { assert(liveCount == 2); }
}

static void testPools(void) {
    NSAutoreleasePool *outer = [[NSAutoreleasePool alloc] init];
    [[Item new] autorelease];
    NSAutoreleasePool *inner = [NSAutoreleasePool new];
    [NSAutoreleasePool addObject:[Item new]];
    [inner release];
    assert(liveCount == 1);
    [NSAutoreleasePool new];
    [[Item new] autorelease];
    [outer drain];
    assert(liveCount == 0);
}

static void testBlocks(void) {
    Item *item = [Item new];
    __block Item *unretained = item;
    __block int total = 0;
    int (^stack)(void) = ^{ return total += unretained == item; };
    assert([stack retain] == stack && item.retainCount == 1 && stack() == 1);
    int (^heap)(void) = Block_copy(stack);
    assert(heap != stack && item.retainCount == 2 && heap() == 2 && stack() == 3);
    Item *owner = [[Item new] autorelease];
    owner.block = ^{ return stack() + heap(); };
    Block_release(heap);
    [item release];
    assert(owner.block() == 9 && ((int (^)(void))[[stack copy] autorelease])() == 6);
}

static void testOverrides(void) {
    Logged *logged = [Logged new];
    Item *owner = [Item new];
    owner.atomicObject = logged;
    @autoreleasepool { [[logged retain] autorelease]; }
    [[^{ [logged self]; } copy] release];
    [owner release];
    assert(retainCalls == 3 && releaseCalls == 3 && autoreleaseCalls == 1);
    [logged release];
    [[[[SelfCounted new] retain] autorelease] release];
    immortal = [Immortal new];
    [immortal release];
    [[immortal autorelease] release];
    Root *root = [[[Root alloc] init] retain];
    [root release];
    assert(liveCount == 11 && [root hasClass:objc_getClass("Root")]);
    [root release];
}

int main(void) {
    void (*tests[])(void) = {testCounts, testPools, testBlocks, testOverrides};
    for (int index = 0; index < 4; index++) {
        @autoreleasepool { tests[index](); }
        assert(liveCount == 0);
    }
}
