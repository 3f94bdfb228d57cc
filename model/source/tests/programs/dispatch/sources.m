// Timer and data sources, and who keeps them alive.
// variants: TIMER RELEASED SUSPENDED DATA CYCLE CANCEL_RACE UNSUPPORTED
#import <Foundation/Foundation.h>
#include <assert.h>

static int value;

int main(void) {
    dispatch_queue_t queue = dispatch_queue_create("events", NULL);
    dispatch_semaphore_t done = dispatch_semaphore_create(0);
#if DATA
    dispatch_source_t source = dispatch_source_create(DISPATCH_SOURCE_TYPE_DATA_ADD, 0, 0, queue);
#elif UNSUPPORTED
    // unsupported(UNSUPPORTED): _dispatch_source_type_read
    dispatch_source_t source = dispatch_source_create(DISPATCH_SOURCE_TYPE_READ, 0, 0, queue);
#else
    dispatch_source_t source = dispatch_source_create(DISPATCH_SOURCE_TYPE_TIMER, 0, 0, queue);
    dispatch_source_set_timer(source, dispatch_time(DISPATCH_TIME_NOW, NSEC_PER_SEC), NSEC_PER_SEC, 0);
#endif
#if TIMER
    // Cancelling releases the handlers, and so breaks their cycles.
    dispatch_source_set_registration_handler(source, ^{ assert(value++ == 0); });
    dispatch_source_set_event_handler(source, ^{ if (++value == 4) dispatch_source_cancel(source); });
    dispatch_source_set_cancel_handler(source, ^{
        assert(dispatch_source_testcancel(source));
        dispatch_semaphore_signal(done);
    });
    dispatch_resume(source);
    dispatch_semaphore_wait(done, DISPATCH_TIME_FOREVER);
    assert(value == 4);
#elif RELEASED
    dispatch_source_set_event_handler(source, ^{ assert(false); });
    dispatch_source_set_cancel_handler(source, ^{ assert(false); });
    dispatch_set_context(source, malloc(1));
    dispatch_set_finalizer_f(source, free);
    dispatch_suspend(queue);
    dispatch_activate(source);
    source = nil;
    dispatch_resume(queue);
#elif SUSPENDED
    dispatch_source_set_event_handler(source, ^{
        assert(value == 1 && dispatch_source_get_data(source) == 3);
        dispatch_source_cancel(source);
        dispatch_semaphore_signal(done);
    });
    dispatch_suspend(source);
    dispatch_activate(source);
    usleep(3500000);
    value = 1;
    dispatch_resume(source);
    dispatch_semaphore_wait(done, DISPATCH_TIME_FOREVER);
#elif DATA
    dispatch_source_set_event_handler(source, ^{
        assert(dispatch_source_get_data(source) >= (value == 0 ? 3 : 4));
        if ((value += dispatch_source_get_data(source)) == 15) dispatch_semaphore_signal(done);
    });
    dispatch_source_merge_data(source, 1);
    dispatch_source_merge_data(source, 2);
    dispatch_resume(source);
    dispatch_source_merge_data(source, 4);
    dispatch_source_merge_data(source, 8);
    dispatch_semaphore_wait(done, DISPATCH_TIME_FOREVER);
    dispatch_source_cancel(source);
#elif CYCLE
    // expect(CYCLE): leak
    dispatch_source_set_event_handler(source, ^{ value += dispatch_source_get_data(source); });
    dispatch_resume(source);
#elif CANCEL_RACE
    // expect(CANCEL_RACE): use-after-free
    int *counter = calloc(1, sizeof *counter);
    dispatch_source_set_event_handler(source, ^{ ++*counter; }); // fault(CANCEL_RACE)
    dispatch_resume(source);
    dispatch_source_cancel(source);
    free(counter);
#endif
}
