// Groups, semaphores, once and cancellable blocks.
// variants: GROUP NOTIFY SEMAPHORE ONCE BLOCKS
#import <Foundation/Foundation.h>
#include <assert.h>

static int value;
static dispatch_once_t token;

static void increment(void *pointer) { ++*(int *)pointer; }

int main(void) {
    dispatch_queue_t global = dispatch_get_global_queue(0, 0), serial = dispatch_queue_create("serial", NULL);
    dispatch_group_t group = dispatch_group_create();
#if GROUP
    assert(dispatch_group_wait(group, DISPATCH_TIME_NOW) == 0);
    __weak id weak;
    {
        id object = [NSObject new];
        weak = object;
        dispatch_group_async(group, serial, ^{ value += object != nil; });
    }
    dispatch_group_async_f(group, serial, &value, increment);
    assert(dispatch_group_wait(group, dispatch_time(DISPATCH_TIME_NOW, NSEC_PER_SEC)) == 0);
    assert(value == 2 && weak == nil);
    dispatch_group_enter(group);
    assert(dispatch_group_wait(group, dispatch_time(DISPATCH_TIME_NOW, NSEC_PER_SEC)) != 0);
    dispatch_group_leave(group);
#elif NOTIFY
    // output(NOTIFY): 2
    dispatch_group_enter(group);
    dispatch_group_async(group, global, ^{ value++; dispatch_group_leave(group); });
    dispatch_group_notify_f(group, serial, &value, increment);
    dispatch_group_notify(group, global, ^{
        sleep(1);
        dispatch_async(serial, ^{ printf("%d\n", value); });
    });
#elif SEMAPHORE
    assert(dispatch_semaphore_create(-1) == nil);
    dispatch_semaphore_t semaphore = dispatch_semaphore_create(1);
    assert(dispatch_semaphore_wait(semaphore, DISPATCH_TIME_NOW) == 0);
    assert(dispatch_semaphore_wait(semaphore, DISPATCH_TIME_NOW) != 0);
    assert(dispatch_semaphore_signal(semaphore) == 0);
    dispatch_apply(3, global, ^(size_t index) {
        dispatch_semaphore_wait(semaphore, DISPATCH_TIME_FOREVER);
        value++;
        dispatch_semaphore_signal(semaphore);
    });
    assert(value == 3);
#elif ONCE
    static id instance;
    dispatch_apply(3, global, ^(size_t index) {
        dispatch_once(&token, ^{ value++; instance = [NSObject new]; });
        assert(value == 1 && [instance class]);
    });
    token = 0;
    dispatch_once_f(&token, &value, increment);
    dispatch_once_f(&token, &value, increment);
    assert(value == 2);
#elif BLOCKS
    dispatch_block_t cancelled = dispatch_block_create(0, ^{ assert(false); });
    dispatch_block_t barrier = dispatch_block_create(DISPATCH_BLOCK_BARRIER, ^{ assert(value++ == 1); });
    dispatch_queue_t concurrent = dispatch_queue_create("concurrent", DISPATCH_QUEUE_CONCURRENT);
    dispatch_block_cancel(cancelled);
    assert(dispatch_block_testcancel(cancelled) && !dispatch_block_testcancel(barrier));
    assert(dispatch_block_wait(barrier, DISPATCH_TIME_NOW) != 0);
    dispatch_group_enter(group);
    dispatch_block_notify(cancelled, serial, ^{ dispatch_group_leave(group); });
    cancelled();
    dispatch_async(concurrent, ^{ value++; });
    dispatch_async(concurrent, barrier);
    assert(dispatch_block_wait(barrier, DISPATCH_TIME_FOREVER) == 0 && value == 2);
    dispatch_group_wait(group, DISPATCH_TIME_FOREVER);
#endif
}
