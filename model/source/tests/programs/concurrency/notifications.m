// Delivery, filtering, removal and ownership of notification observers.
// expect: clean
// flags: -fobjc-arc-exceptions
#import <Foundation/Foundation.h>

static int deliveryCount, deallocCount;

@interface Listener : NSObject
@property (nonatomic, weak) id observerToRemove;
@end

@implementation Listener
- (void)receive:(NSNotification *)notification {
    deliveryCount++;
    [NSNotificationCenter.defaultCenter removeObserver:self.observerToRemove];
}
- (void)fail:(NSNotification *)notification {
    @throw @"failure";
}
- (void)dealloc {
    deallocCount++;
    [NSNotificationCenter.defaultCenter postNotificationName:@"Dealloc" object:self];
}
@end

static int countDeliveries(NSString *name, id object) {
    deliveryCount = 0;
    [NSNotificationCenter.defaultCenter postNotificationName:name object:object];
    return deliveryCount;
}

int main(void) {
    NSNotificationCenter *center = NSNotificationCenter.defaultCenter;
    NSObject *sender = [NSObject new];
    @autoreleasepool {
        Listener *first = [Listener new], *second = [Listener new];
        [center addObserver:first selector:@selector(receive:) name:@"A" object:nil];
        [center addObserver:first selector:@selector(receive:) name:@"B" object:sender];
        [center addObserver:second selector:@selector(receive:) name:nil object:sender];
        assert(countDeliveries(@"A", nil) == 1 && countDeliveries(@"A", sender) == 2);
        assert(countDeliveries(@"B", nil) == 0 && countDeliveries(@"B", sender) == 2);
        [center removeObserver:first name:@"B" object:nil];
        assert(countDeliveries(@"B", sender) == 1);
        first.observerToRemove = second;
        assert(countDeliveries(@"A", sender) == 1);

        [center addObserver:second selector:@selector(fail:) name:@"Fail" object:nil];
        @try {
            countDeliveries(@"Fail", sender);
            assert(0);
        } @catch (NSString *exception) {
        }
    }
    assert(deallocCount == 2 && countDeliveries(@"A", nil) == 0);

    @autoreleasepool {
        NSOperationQueue *queue = [NSOperationQueue new];
        NSDictionary *userInfo = @{@"key" : @1};
        __block int callCount = 0;
        id token = [center addObserverForName:@"C" object:nil queue:queue usingBlock:^(NSNotification *it) {
            assert(!NSThread.isMainThread && it.object == sender && it.userInfo == userInfo);
            callCount++;
        }];
        id mainToken = [center addObserverForName:@"C" object:nil queue:NSOperationQueue.mainQueue usingBlock:^(NSNotification *it) {
            assert(NSThread.isMainThread && [it.name isEqual:@"C"]);
            callCount++;
        }];
        [center postNotification:[NSNotification notificationWithName:@"C" object:sender userInfo:userInfo]];
        assert(callCount == 2);
        [center removeObserver:token];
        [center removeObserver:mainToken];
    }
}
