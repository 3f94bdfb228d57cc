// NSLock and its relatives.
// variants: EXCLUSION TRY RELOCK FOREIGN CONDITION LOST_SIGNAL CONDITION_LOCK
// expect: clean
// expect(TRY): assertion
// expect(RELOCK): deadlock
// expect(FOREIGN): bad-unlock
// expect(LOST_SIGNAL): deadlock
#import <Foundation/Foundation.h>

static int total;

int main(void) {
    dispatch_queue_t queue = dispatch_get_global_queue(0, 0);
    NSLock *lock = [NSLock new];
#if EXCLUSION
    NSRecursiveLock *recursive = [NSRecursiveLock new];
    [recursive lock];
    assert([recursive tryLock] && [recursive lockBeforeDate:NSDate.distantPast]);
    for (int index = 0; index < 3; index++) [recursive unlock];
    assert([lock tryLock] && ![lock tryLock] && ![lock lockBeforeDate:[NSDate dateWithTimeIntervalSinceNow:1]]);
    lock.name = @"lock";
    assert([lock.name isEqual:@"lock"]);
    [lock unlock];
    for (int index = 0; index < 2; index++) {
        dispatch_async(queue, ^{
            [lock lock];
            assert(total++ == 0);
            total--;
            [lock unlock];
        });
    }
#elif TRY
    dispatch_async(queue, ^{ [lock lock], [lock unlock]; });
    assert([lock tryLock]);
    [lock unlock];
#elif RELOCK
    [lock lock];
    [lock lock];
#elif FOREIGN
    [lock lock];
    dispatch_async(queue, ^{ [lock unlock]; });
#elif CONDITION || LOST_SIGNAL
    NSCondition *condition = [NSCondition new];
    dispatch_async(queue, ^{
        [condition lock];
        total = 1;
        [condition signal];
        [condition unlock];
    });
    [condition lock];
#if CONDITION
    while (!total) [condition wait];
    assert(![condition waitUntilDate:[NSDate dateWithTimeIntervalSinceNow:1]]);
#else
    [condition wait];
#endif
    [condition unlock];
#elif CONDITION_LOCK
    NSConditionLock *stage = [[NSConditionLock alloc] initWithCondition:1];
    assert(![stage tryLockWhenCondition:2] && stage.condition == 1);
    dispatch_async(queue, ^{
        [stage lockWhenCondition:1];
        total = 1;
        [stage unlockWithCondition:2];
    });
    [stage lockWhenCondition:2];
    assert(total == 1 && ![stage tryLock]);
    [stage unlock];
    assert(![stage lockWhenCondition:3 beforeDate:[NSDate dateWithTimeIntervalSinceNow:1]]);
#endif
}
