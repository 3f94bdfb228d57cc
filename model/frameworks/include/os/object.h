// System objects, which are Objective-C objects in Objective-C and plain pointers in C.
#pragma once
#include <objc/NSObject.h>

#define OS_EXPORT extern
#define OS_INLINE static __inline__
#define OS_ALWAYS_INLINE __attribute__((__always_inline__))
#define OS_NOINLINE __attribute__((__noinline__))
#define OS_NORETURN __dead2
#define OS_NOTHROW __attribute__((__nothrow__))
#define OS_UNUSED __unused
#define OS_WARN_RESULT __result_use_check
#define OS_NOESCAPE __attribute__((__noescape__))
#define OS_EXPECT(value, expected) __builtin_expect((value), (expected))

#ifndef OS_OBJECT_USE_OBJC
#ifdef __OBJC__
#define OS_OBJECT_USE_OBJC 1
#else
#define OS_OBJECT_USE_OBJC 0
#endif
#endif
#define OS_OBJECT_HAVE_OBJC_SUPPORT OS_OBJECT_USE_OBJC

#if OS_OBJECT_USE_OBJC
#define __OS_OBJECT_DECL(name, parent) @protocol OS_##name <parent> @end typedef NSObject<OS_##name> *__attribute__((objc_independent_class)) name##_t
#define OS_OBJECT_DECL(name) __OS_OBJECT_DECL(name, NSObject)
#define OS_OBJECT_DECL_SUBCLASS(name, parent) __OS_OBJECT_DECL(name, OS_##parent)
#define OS_OBJECT_RETURNS_RETAINED __attribute__((ns_returns_retained))
#else
#define OS_OBJECT_DECL(name) typedef struct name##_s *name##_t
#define OS_OBJECT_DECL_SUBCLASS(name, parent) OS_OBJECT_DECL(name)
#define OS_OBJECT_RETURNS_RETAINED
#endif
#if OS_OBJECT_USE_OBJC && __has_feature(objc_arc)
#define OS_OBJECT_BRIDGE __bridge
#else
#define OS_OBJECT_BRIDGE
#endif
#define OS_OBJECT_USE_OBJC_RETAIN_RELEASE OS_OBJECT_USE_OBJC

void *os_retain(void *);
void os_release(void *);
