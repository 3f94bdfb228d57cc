// Each misuse of libdispatch, and the races that its queues allow.
// variants: SYNC_MAIN SYNC_SELF SYNC_TARGET SYNC_BEHIND_BARRIER NIL_BLOCK NULL_QUEUE WRONG_CLASS EXTRA_LEAVE MISSING_LEAVE SEMAPHORE_IN_USE EXTRA_RESUME SUSPENDED SUSPENDED_JOB INACTIVE ONCE_REENTRY WRONG_QUEUE NO_BARRIER APPLY_RACE EARLY_TIMER PLAIN_BLOCK FREED_IN_SYNC TARGET_CYCLE
#import <Foundation/Foundation.h>
#include <assert.h>

static int value;
static dispatch_queue_t shared;

static void initialize(void) {
    static dispatch_once_t token;
    dispatch_once(&token, ^{ initialize(); });
}

int main(void) {
    dispatch_queue_t serial = dispatch_queue_create("serial", NULL);
    dispatch_queue_t concurrent = dispatch_queue_create("concurrent", DISPATCH_QUEUE_CONCURRENT);
    dispatch_group_t group = dispatch_group_create();
#if SYNC_MAIN
    // expect(SYNC_MAIN): deadlock
    dispatch_sync(dispatch_get_main_queue(), ^{}); // fault(SYNC_MAIN)
#elif SYNC_SELF
    // expect(SYNC_SELF): deadlock
    // message(SYNC_SELF): `serial` queue
    dispatch_async(serial, ^{ dispatch_sync(serial, ^{}); });
#elif SYNC_TARGET
    // expect(SYNC_TARGET): deadlock
    dispatch_set_target_queue(concurrent, serial);
    dispatch_sync(serial, ^{ dispatch_sync(concurrent, ^{}); });
#elif SYNC_BEHIND_BARRIER
    // expect(SYNC_BEHIND_BARRIER): deadlock
    dispatch_async(serial, ^{ dispatch_barrier_async(concurrent, ^{}); });
    dispatch_sync(concurrent, ^{ dispatch_sync(concurrent, ^{}); });
#elif NIL_BLOCK
    // expect(NIL_BLOCK): nil-block-call
    dispatch_async(serial, nil);
#elif NULL_QUEUE
    // expect(NULL_QUEUE): null-dereference
    dispatch_async(shared, ^{});
#elif WRONG_CLASS
    // expect(WRONG_CLASS): crash
    dispatch_async((id)group, ^{});
#elif EXTRA_LEAVE
    // expect(EXTRA_LEAVE): crash
    // message(EXTRA_LEAVE): left more often
    dispatch_group_async(group, serial, ^{ dispatch_group_leave(group); });
#elif MISSING_LEAVE
    // expect(MISSING_LEAVE): deadlock
    dispatch_group_enter(group);
    dispatch_group_wait(group, DISPATCH_TIME_FOREVER);
#elif SEMAPHORE_IN_USE
    // expect(SEMAPHORE_IN_USE): crash
    // message(SEMAPHORE_IN_USE): below its initial value
    dispatch_semaphore_wait(dispatch_semaphore_create(1), DISPATCH_TIME_FOREVER);
#elif EXTRA_RESUME
    // expect(EXTRA_RESUME): crash
    dispatch_resume(serial);
#elif SUSPENDED
    // expect(SUSPENDED): crash
    // message(SUSPENDED): suspended
    dispatch_suspend(serial);
#elif SUSPENDED_JOB
    // expect(SUSPENDED_JOB): leak
    dispatch_suspend(serial);
    dispatch_async(serial, ^{});
#elif INACTIVE
    // expect(INACTIVE): crash
    // message(INACTIVE): inactive
    dispatch_source_create(DISPATCH_SOURCE_TYPE_TIMER, 0, 0, serial);
#elif ONCE_REENTRY
    // expect(ONCE_REENTRY): deadlock
    initialize();
#elif WRONG_QUEUE
    // expect(WRONG_QUEUE): assertion
    dispatch_async(concurrent, ^{ dispatch_assert_queue(serial); });
#elif NO_BARRIER
    // expect(NO_BARRIER): assertion
    dispatch_async(concurrent, ^{ value++; });
    dispatch_async(concurrent, ^{ value++; });
    dispatch_barrier_sync(concurrent, ^{ assert(value == 2); });
#elif APPLY_RACE
    // expect(APPLY_RACE): assertion
    dispatch_apply(2, concurrent, ^(size_t index) { value++; });
    assert(value == 2);
#elif EARLY_TIMER
    // expect(EARLY_TIMER): assertion
    dispatch_after(dispatch_time(DISPATCH_TIME_NOW, NSEC_PER_SEC), serial, ^{ assert(value == 1); });
    value = 1;
#elif PLAIN_BLOCK
    // expect(PLAIN_BLOCK): crash
    dispatch_block_cancel(^{});
#elif FREED_IN_SYNC
    // expect(FREED_IN_SYNC): crash
    shared = dispatch_queue_create("shared", NULL);
    dispatch_sync(shared, ^{ shared = nil; });
#elif TARGET_CYCLE
    // expect(TARGET_CYCLE): crash
    dispatch_set_target_queue(serial, concurrent);
    dispatch_set_target_queue(concurrent, serial);
#endif
}
