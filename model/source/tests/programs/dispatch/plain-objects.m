// With OS_OBJECT_USE_OBJC=0, as for iOS 5, ARC code retains and releases dispatch objects itself.
// flags: -DOS_OBJECT_USE_OBJC=0
// variants: BALANCED UNBALANCED
// expect(UNBALANCED): leak
#import <Foundation/Foundation.h>

int main(void) {
    dispatch_queue_t queue = dispatch_queue_create("queue", NULL);
    dispatch_retain(queue);
    dispatch_async(queue, ^{ dispatch_release(queue); });
#if BALANCED
    dispatch_release(queue);
#endif
}
