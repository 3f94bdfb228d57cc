// Queue attributes are objects, and Core Animation reads the virtual clock.
#import <Foundation/Foundation.h>
#import <QuartzCore/QuartzCore.h>

@interface Configuration : NSObject
@property (strong) dispatch_queue_attr_t attributes;
@end

@implementation Configuration
@end

int main(void) {
    Configuration *configuration = [Configuration new];
    configuration.attributes = DISPATCH_QUEUE_CONCURRENT;
    dispatch_queue_t queue = dispatch_queue_create("concurrent", configuration.attributes);
    CFTimeInterval start = CACurrentMediaTime();
    // This would deadlock on a serial queue.
    dispatch_sync(queue, ^{ dispatch_sync(queue, ^{ sleep(2); }); });
    assert(CACurrentMediaTime() - start >= 2);
}
