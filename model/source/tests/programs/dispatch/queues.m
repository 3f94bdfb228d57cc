// The ordering, identity and ownership rules of queues.
// variants: ORDER BARRIER TARGET RETARGET SUSPENSION IDENTITY ATTACHMENTS AFTER APPLY MAIN WIDTH STILL_SUSPENDED
#import <Foundation/Foundation.h>
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

static int value;
static char key;
static dispatch_semaphore_t done;

static void increment(void *pointer) { ++*(int *)pointer; }
static void add_index(void *pointer, size_t index) { atomic_fetch_add((atomic_int *)pointer, (int)index); }
static void free_and_signal(void *pointer) {
    free(pointer);
    dispatch_semaphore_signal(done);
}
static bool has_label(const char *label) { return strcmp(dispatch_queue_get_label(NULL), label) == 0; }

int main(void) {
    dispatch_queue_t serial = dispatch_queue_create("serial", DISPATCH_QUEUE_SERIAL);
    dispatch_queue_t concurrent = dispatch_queue_create("concurrent", DISPATCH_QUEUE_CONCURRENT);
    dispatch_queue_t global = dispatch_get_global_queue(DISPATCH_QUEUE_PRIORITY_DEFAULT, 0);
    done = dispatch_semaphore_create(0);
#if ORDER
    dispatch_async(serial, ^{ assert(value++ == 0 && !pthread_main_np()); });
    dispatch_async_f(serial, &value, increment);
    dispatch_sync(serial, ^{ assert(value++ == 2 && pthread_main_np()); });
    dispatch_sync_f(serial, &value, increment);
    dispatch_async_and_wait(serial, ^{ value++; });
    assert(value == 5);
#elif BARRIER
    dispatch_async(concurrent, ^{ assert(value == 0); });
    dispatch_async(concurrent, ^{ assert(value == 0); });
    dispatch_barrier_async(concurrent, ^{ value++; });
    dispatch_sync(concurrent, ^{ dispatch_sync(concurrent, ^{ assert(value == 1); }); });
    dispatch_barrier_sync_f(concurrent, &value, increment);
    assert(value == 2);
#elif TARGET
    dispatch_queue_t child = dispatch_queue_create_with_target("child", NULL, serial);
    dispatch_set_target_queue(concurrent, serial);
    dispatch_async(child, ^{ value++; });
    dispatch_async(concurrent, ^{ value++; dispatch_assert_queue(serial); });
    dispatch_barrier_sync(concurrent, ^{});
    dispatch_sync(child, ^{ assert(value == 2); });
#elif RETARGET
    dispatch_set_target_queue(serial, dispatch_queue_create("first target", NULL));
    dispatch_async(serial, ^{ assert(value++ == 0); });
    dispatch_set_target_queue(serial, dispatch_get_main_queue());
    dispatch_async(serial, ^{ assert(value++ == 1 && pthread_main_np()); });
#elif SUSPENSION
    dispatch_queue_t inactive = dispatch_queue_create("inactive", DISPATCH_QUEUE_SERIAL_INACTIVE);
    dispatch_async(inactive, ^{ assert(value++ == 2); });
    dispatch_suspend(inactive);
    dispatch_activate(inactive);
    dispatch_activate(inactive);
    dispatch_suspend(inactive);
    dispatch_resume(inactive);
    value = 2;
    dispatch_resume(inactive);
    dispatch_sync(inactive, ^{ assert(value == 3); });
#elif IDENTITY
    dispatch_queue_t utility = dispatch_get_global_queue(QOS_CLASS_UTILITY, 0);
    assert(utility == dispatch_get_global_queue(DISPATCH_QUEUE_PRIORITY_LOW, 0) && utility != global);
    assert(dispatch_get_global_queue(1, 0) == nil);
    assert(dispatch_queue_get_label(NULL) == dispatch_queue_get_label(dispatch_get_main_queue()));
    int priority;
    dispatch_queue_attr_t attributes = dispatch_queue_attr_make_with_qos_class(DISPATCH_QUEUE_CONCURRENT, QOS_CLASS_UTILITY, -3);
    assert(dispatch_queue_get_qos_class(dispatch_queue_create(NULL, attributes), &priority) == QOS_CLASS_UTILITY && priority == -3);
    dispatch_async(utility, ^{
        assert(dispatch_get_current_queue() == utility && has_label("com.apple.root.utility-qos"));
        dispatch_sync(global, ^{ assert(dispatch_get_current_queue() == global); });
        dispatch_sync(serial, ^{
            assert(has_label("serial"));
            dispatch_assert_queue(utility);
            dispatch_assert_queue_not(dispatch_get_main_queue());
        });
    });
#elif ATTACHMENTS
    @autoreleasepool {
        dispatch_queue_t child = dispatch_queue_create_with_target("child", NULL, serial);
        dispatch_queue_set_specific(serial, &key, &value, NULL);
        dispatch_sync(child, ^{ assert(dispatch_get_specific(&key) == &value); });
        assert(!dispatch_get_specific(&key) && !dispatch_queue_get_specific(child, &key));
        dispatch_queue_set_specific(child, &key, malloc(1), free_and_signal);
        void *context = malloc(1);
        dispatch_set_context(child, context);
        dispatch_set_finalizer_f(child, free_and_signal);
        assert(dispatch_get_context(child) == context);
    }
    dispatch_semaphore_wait(done, DISPATCH_TIME_FOREVER);
    dispatch_semaphore_wait(done, DISPATCH_TIME_FOREVER);
#elif AFTER
    dispatch_after_f(dispatch_walltime(NULL, NSEC_PER_SEC), serial, &value, increment);
    dispatch_time_t start = dispatch_time(DISPATCH_TIME_NOW, 0);
    dispatch_after(dispatch_time(start, 2 * NSEC_PER_SEC), serial, ^{
        assert(value == 1 && dispatch_time(DISPATCH_TIME_NOW, 0) - start >= 2 * NSEC_PER_SEC);
        dispatch_semaphore_signal(done);
    });
    dispatch_after(DISPATCH_TIME_FOREVER, serial, ^{ assert(false); });
    assert(dispatch_semaphore_wait(done, dispatch_time(start, 3 * NSEC_PER_SEC)) == 0);
#elif APPLY
    dispatch_apply(3, serial, ^(size_t index) { assert(value++ == index); });
    __block atomic_int total = 0;
    dispatch_apply(3, concurrent, ^(size_t index) {
        assert(dispatch_get_current_queue() == concurrent);
        atomic_fetch_add(&total, 1);
    });
    dispatch_apply_f(3, DISPATCH_APPLY_AUTO, &total, add_index);
    assert(total == 6);
#elif MAIN
    // output(MAIN): 2
    dispatch_async(global, ^{
        dispatch_sync(dispatch_get_main_queue(), ^{ value += pthread_main_np(); });
        dispatch_async(dispatch_get_main_queue(), ^{ printf("%d\n", ++value); });
    });
    dispatch_main();
#elif STILL_SUSPENDED
    static dispatch_queue_t suspended;
    dispatch_suspend(suspended = serial);
    dispatch_async(serial, ^{ dispatch_resume(concurrent); });
#elif WIDTH
    // Blocked workers do not starve the queue.
    for (int index = 0; index < 5; index++) dispatch_async(global, ^{ dispatch_semaphore_wait(done, DISPATCH_TIME_FOREVER); });
    dispatch_async(global, ^{ for (int index = 0; index < 5; index++) dispatch_semaphore_signal(done); });
#endif
}
