// Grand Central Dispatch.
#pragma once
#include <os/object.h>
#include <stdarg.h>
#include <string.h>
#include <sys/qos.h>

#define DISPATCH_API_VERSION 20181008
#define DISPATCH_EXPORT extern
#define DISPATCH_INLINE OS_INLINE
#define DISPATCH_ALWAYS_INLINE OS_ALWAYS_INLINE
#define DISPATCH_NOTHROW OS_NOTHROW
#define DISPATCH_NOESCAPE OS_NOESCAPE
#define DISPATCH_RETURNS_RETAINED OS_OBJECT_RETURNS_RETAINED
#define DISPATCH_DECL(name) OS_OBJECT_DECL_SUBCLASS(name, dispatch_object)

#if OS_OBJECT_USE_OBJC
OS_OBJECT_DECL(dispatch_object);
#define __DISPATCH_MANUAL_COUNTING OBJC_ARC_UNAVAILABLE
#else
typedef void *dispatch_object_t;
#define __DISPATCH_MANUAL_COUNTING
#endif
DISPATCH_DECL(dispatch_queue);
DISPATCH_DECL(dispatch_queue_attr);
DISPATCH_DECL(dispatch_group);
DISPATCH_DECL(dispatch_semaphore);
DISPATCH_DECL(dispatch_source);
DISPATCH_DECL(dispatch_data);
DISPATCH_DECL(dispatch_io);
typedef dispatch_queue_t dispatch_queue_global_t, dispatch_queue_main_t, dispatch_queue_serial_t, dispatch_queue_concurrent_t;
typedef const struct dispatch_source_type_s *dispatch_source_type_t;
typedef void (^dispatch_block_t)(void);
typedef void (*dispatch_function_t)(void *);
typedef qos_class_t dispatch_qos_class_t;
typedef long dispatch_queue_priority_t;
typedef intptr_t dispatch_once_t;
typedef uint64_t dispatch_time_t;

#define NSEC_PER_SEC 1000000000ull
#define NSEC_PER_MSEC 1000000ull
#define NSEC_PER_USEC 1000ull
#define USEC_PER_SEC 1000000ull
#define MSEC_PER_SEC 1000ull
#define DISPATCH_TIME_NOW (0ull)
#define DISPATCH_TIME_FOREVER (~0ull)
#define DISPATCH_WALLTIME_NOW (~1ull)
dispatch_time_t dispatch_time(dispatch_time_t when, int64_t delta);
dispatch_time_t dispatch_walltime(const struct timespec *when, int64_t delta);

void dispatch_retain(dispatch_object_t) __DISPATCH_MANUAL_COUNTING;
void dispatch_release(dispatch_object_t) __DISPATCH_MANUAL_COUNTING;
void *dispatch_get_context(dispatch_object_t);
void dispatch_set_context(dispatch_object_t, void *context);
void dispatch_set_finalizer_f(dispatch_object_t, dispatch_function_t);
void dispatch_activate(dispatch_object_t);
void dispatch_suspend(dispatch_object_t);
void dispatch_resume(dispatch_object_t);
void dispatch_set_target_queue(dispatch_object_t, dispatch_queue_t);

// Attributes are tagged pointers.
#define DISPATCH_QUEUE_SERIAL NULL
#define DISPATCH_QUEUE_CONCURRENT ((OS_OBJECT_BRIDGE dispatch_queue_attr_t)(void *)(1ull << 63 | 1))
#define DISPATCH_QUEUE_SERIAL_INACTIVE dispatch_queue_attr_make_initially_inactive(DISPATCH_QUEUE_SERIAL)
#define DISPATCH_QUEUE_CONCURRENT_INACTIVE dispatch_queue_attr_make_initially_inactive(DISPATCH_QUEUE_CONCURRENT)
#define DISPATCH_QUEUE_SERIAL_WITH_AUTORELEASE_POOL dispatch_queue_attr_make_with_autorelease_frequency(DISPATCH_QUEUE_SERIAL, DISPATCH_AUTORELEASE_FREQUENCY_WORK_ITEM)
#define DISPATCH_QUEUE_CONCURRENT_WITH_AUTORELEASE_POOL dispatch_queue_attr_make_with_autorelease_frequency(DISPATCH_QUEUE_CONCURRENT, DISPATCH_AUTORELEASE_FREQUENCY_WORK_ITEM)
#define DISPATCH_QUEUE_PRIORITY_HIGH 2
#define DISPATCH_QUEUE_PRIORITY_DEFAULT 0
#define DISPATCH_QUEUE_PRIORITY_LOW (-2)
#define DISPATCH_QUEUE_PRIORITY_BACKGROUND INT16_MIN
#define DISPATCH_TARGET_QUEUE_DEFAULT NULL
#define DISPATCH_CURRENT_QUEUE_LABEL NULL
#define DISPATCH_APPLY_AUTO ((dispatch_queue_t)0)
typedef enum : unsigned long { DISPATCH_AUTORELEASE_FREQUENCY_INHERIT, DISPATCH_AUTORELEASE_FREQUENCY_WORK_ITEM, DISPATCH_AUTORELEASE_FREQUENCY_NEVER } dispatch_autorelease_frequency_t;
dispatch_queue_attr_t dispatch_queue_attr_make_initially_inactive(dispatch_queue_attr_t);
dispatch_queue_attr_t dispatch_queue_attr_make_with_autorelease_frequency(dispatch_queue_attr_t, dispatch_autorelease_frequency_t);
dispatch_queue_attr_t dispatch_queue_attr_make_with_qos_class(dispatch_queue_attr_t, dispatch_qos_class_t, int relative_priority);
dispatch_queue_t dispatch_get_main_queue(void);
dispatch_queue_t dispatch_get_global_queue(intptr_t identifier, uintptr_t flags);
dispatch_queue_t dispatch_get_current_queue(void);
DISPATCH_RETURNS_RETAINED dispatch_queue_t dispatch_queue_create(const char *label, dispatch_queue_attr_t);
DISPATCH_RETURNS_RETAINED dispatch_queue_t dispatch_queue_create_with_target(const char *label, dispatch_queue_attr_t, dispatch_queue_t target);
const char *dispatch_queue_get_label(dispatch_queue_t);
dispatch_qos_class_t dispatch_queue_get_qos_class(dispatch_queue_t, int *relative_priority);
void dispatch_queue_set_specific(dispatch_queue_t, const void *key, void *context, dispatch_function_t destructor);
void *dispatch_queue_get_specific(dispatch_queue_t, const void *key);
void *dispatch_get_specific(const void *key);
void dispatch_assert_queue(dispatch_queue_t);
void dispatch_assert_queue_barrier(dispatch_queue_t);
void dispatch_assert_queue_not(dispatch_queue_t);
#ifdef NDEBUG
#define dispatch_assert_queue_debug(queue) ((void)(0 && (queue)))
#else
#define dispatch_assert_queue_debug(queue) dispatch_assert_queue(queue)
#endif
void dispatch_main(void) __dead2;

void dispatch_async(dispatch_queue_t, dispatch_block_t);
void dispatch_async_f(dispatch_queue_t, void *context, dispatch_function_t);
void dispatch_sync(dispatch_queue_t, DISPATCH_NOESCAPE dispatch_block_t);
void dispatch_sync_f(dispatch_queue_t, void *context, dispatch_function_t);
void dispatch_async_and_wait(dispatch_queue_t, DISPATCH_NOESCAPE dispatch_block_t);
void dispatch_async_and_wait_f(dispatch_queue_t, void *context, dispatch_function_t);
void dispatch_barrier_async(dispatch_queue_t, dispatch_block_t);
void dispatch_barrier_async_f(dispatch_queue_t, void *context, dispatch_function_t);
void dispatch_barrier_sync(dispatch_queue_t, DISPATCH_NOESCAPE dispatch_block_t);
void dispatch_barrier_sync_f(dispatch_queue_t, void *context, dispatch_function_t);
void dispatch_barrier_async_and_wait(dispatch_queue_t, DISPATCH_NOESCAPE dispatch_block_t);
void dispatch_barrier_async_and_wait_f(dispatch_queue_t, void *context, dispatch_function_t);
void dispatch_after(dispatch_time_t, dispatch_queue_t, dispatch_block_t);
void dispatch_after_f(dispatch_time_t, dispatch_queue_t, void *context, dispatch_function_t);
void dispatch_apply(size_t iterations, dispatch_queue_t, DISPATCH_NOESCAPE void (^)(size_t));
void dispatch_apply_f(size_t iterations, dispatch_queue_t, void *context, void (*)(void *, size_t));
void dispatch_once(dispatch_once_t *, DISPATCH_NOESCAPE dispatch_block_t);
void dispatch_once_f(dispatch_once_t *, void *context, dispatch_function_t);

typedef enum __attribute__((flag_enum)) : unsigned long {
    DISPATCH_BLOCK_BARRIER = 1,
    DISPATCH_BLOCK_DETACHED = 2,
    DISPATCH_BLOCK_ASSIGN_CURRENT = 4,
    DISPATCH_BLOCK_NO_QOS_CLASS = 8,
    DISPATCH_BLOCK_INHERIT_QOS_CLASS = 16,
    DISPATCH_BLOCK_ENFORCE_QOS_CLASS = 32,
} dispatch_block_flags_t;
OBJC_RETURNS_RETAINED dispatch_block_t dispatch_block_create(dispatch_block_flags_t, dispatch_block_t);
OBJC_RETURNS_RETAINED dispatch_block_t dispatch_block_create_with_qos_class(dispatch_block_flags_t, dispatch_qos_class_t, int relative_priority, dispatch_block_t);
void dispatch_block_perform(dispatch_block_flags_t, DISPATCH_NOESCAPE dispatch_block_t);
intptr_t dispatch_block_wait(dispatch_block_t, dispatch_time_t timeout);
void dispatch_block_notify(dispatch_block_t, dispatch_queue_t, dispatch_block_t notification);
void dispatch_block_cancel(dispatch_block_t);
intptr_t dispatch_block_testcancel(dispatch_block_t);

DISPATCH_RETURNS_RETAINED dispatch_group_t dispatch_group_create(void);
void dispatch_group_async(dispatch_group_t, dispatch_queue_t, dispatch_block_t);
void dispatch_group_async_f(dispatch_group_t, dispatch_queue_t, void *context, dispatch_function_t);
void dispatch_group_notify(dispatch_group_t, dispatch_queue_t, dispatch_block_t);
void dispatch_group_notify_f(dispatch_group_t, dispatch_queue_t, void *context, dispatch_function_t);
intptr_t dispatch_group_wait(dispatch_group_t, dispatch_time_t timeout);
void dispatch_group_enter(dispatch_group_t);
void dispatch_group_leave(dispatch_group_t);

DISPATCH_RETURNS_RETAINED dispatch_semaphore_t dispatch_semaphore_create(intptr_t value);
intptr_t dispatch_semaphore_wait(dispatch_semaphore_t, dispatch_time_t timeout);
intptr_t dispatch_semaphore_signal(dispatch_semaphore_t);

extern const struct dispatch_source_type_s _dispatch_source_type_timer;
extern const struct dispatch_source_type_s _dispatch_source_type_data_add;
extern const struct dispatch_source_type_s _dispatch_source_type_data_or;
extern const struct dispatch_source_type_s _dispatch_source_type_data_replace;
extern const struct dispatch_source_type_s _dispatch_source_type_memorypressure;
extern const struct dispatch_source_type_s _dispatch_source_type_proc;
extern const struct dispatch_source_type_s _dispatch_source_type_read;
extern const struct dispatch_source_type_s _dispatch_source_type_write;
extern const struct dispatch_source_type_s _dispatch_source_type_signal;
extern const struct dispatch_source_type_s _dispatch_source_type_vnode;
#define DISPATCH_SOURCE_TYPE_TIMER (&_dispatch_source_type_timer)
#define DISPATCH_SOURCE_TYPE_DATA_ADD (&_dispatch_source_type_data_add)
#define DISPATCH_SOURCE_TYPE_DATA_OR (&_dispatch_source_type_data_or)
#define DISPATCH_SOURCE_TYPE_DATA_REPLACE (&_dispatch_source_type_data_replace)
#define DISPATCH_SOURCE_TYPE_MEMORYPRESSURE (&_dispatch_source_type_memorypressure)
#define DISPATCH_SOURCE_TYPE_PROC (&_dispatch_source_type_proc)
#define DISPATCH_SOURCE_TYPE_READ (&_dispatch_source_type_read)
#define DISPATCH_SOURCE_TYPE_WRITE (&_dispatch_source_type_write)
#define DISPATCH_SOURCE_TYPE_SIGNAL (&_dispatch_source_type_signal)
#define DISPATCH_SOURCE_TYPE_VNODE (&_dispatch_source_type_vnode)
#define DISPATCH_TIMER_STRICT 0x1
#define DISPATCH_MEMORYPRESSURE_NORMAL 0x1
#define DISPATCH_MEMORYPRESSURE_WARN 0x2
#define DISPATCH_MEMORYPRESSURE_CRITICAL 0x4
#define DISPATCH_VNODE_DELETE 0x1
#define DISPATCH_VNODE_WRITE 0x2
#define DISPATCH_VNODE_EXTEND 0x4
#define DISPATCH_VNODE_ATTRIB 0x8
#define DISPATCH_VNODE_LINK 0x10
#define DISPATCH_VNODE_RENAME 0x20
#define DISPATCH_VNODE_REVOKE 0x40
typedef unsigned long dispatch_source_memorypressure_flags_t, dispatch_source_timer_flags_t, dispatch_source_vnode_flags_t;
DISPATCH_RETURNS_RETAINED dispatch_source_t dispatch_source_create(dispatch_source_type_t, uintptr_t handle, uintptr_t mask, dispatch_queue_t);
void dispatch_source_set_event_handler(dispatch_source_t, dispatch_block_t);
void dispatch_source_set_event_handler_f(dispatch_source_t, dispatch_function_t);
void dispatch_source_set_cancel_handler(dispatch_source_t, dispatch_block_t);
void dispatch_source_set_cancel_handler_f(dispatch_source_t, dispatch_function_t);
void dispatch_source_set_registration_handler(dispatch_source_t, dispatch_block_t);
void dispatch_source_set_registration_handler_f(dispatch_source_t, dispatch_function_t);
void dispatch_source_set_timer(dispatch_source_t, dispatch_time_t start, uint64_t interval, uint64_t leeway);
void dispatch_source_cancel(dispatch_source_t);
intptr_t dispatch_source_testcancel(dispatch_source_t);
uintptr_t dispatch_source_get_handle(dispatch_source_t);
uintptr_t dispatch_source_get_mask(dispatch_source_t);
uintptr_t dispatch_source_get_data(dispatch_source_t);
void dispatch_source_merge_data(dispatch_source_t, uintptr_t value);

extern struct dispatch_data_s _dispatch_data_empty;
extern const dispatch_block_t _dispatch_data_destructor_free;
#define dispatch_data_empty ((OS_OBJECT_BRIDGE dispatch_data_t)&_dispatch_data_empty)
#define DISPATCH_DATA_DESTRUCTOR_DEFAULT NULL
#define DISPATCH_DATA_DESTRUCTOR_FREE (_dispatch_data_destructor_free)
DISPATCH_RETURNS_RETAINED dispatch_data_t dispatch_data_create(const void *buffer, size_t size, dispatch_queue_t, dispatch_block_t destructor);
DISPATCH_RETURNS_RETAINED dispatch_data_t dispatch_data_create_concat(dispatch_data_t, dispatch_data_t);
DISPATCH_RETURNS_RETAINED dispatch_data_t dispatch_data_create_subrange(dispatch_data_t, size_t offset, size_t length);
DISPATCH_RETURNS_RETAINED dispatch_data_t dispatch_data_create_map(dispatch_data_t, const void **buffer, size_t *size);
size_t dispatch_data_get_size(dispatch_data_t);
bool dispatch_data_apply(dispatch_data_t, DISPATCH_NOESCAPE bool (^)(dispatch_data_t, size_t, const void *, size_t));
