// The basic Objective-C types.
#pragma once
#include <Availability.h>
#include <stdbool.h>
#include <sys/types.h>

#define OBJC_API_VERSION 2
#define OBJC_EXTERN extern
#define OBJC_VISIBLE __attribute__((visibility("default")))
#define OBJC_EXPORT extern OBJC_VISIBLE
#define OBJC_IMPORT extern
#define OBJC_INLINE __inline
#define OBJC_ROOT_CLASS __attribute__((objc_root_class))
#define OBJC_AVAILABLE(...)
#define OBJC_SWIFT_UNAVAILABLE(message)
#if __has_feature(objc_arc)
#define OBJC_ARC_UNAVAILABLE __attribute__((unavailable("not available with ARC")))
#else
#define OBJC_ARC_UNAVAILABLE
#endif
#ifdef __OBJC__
#define OBJC_RETURNS_RETAINED __attribute__((ns_returns_retained))
#else
#define OBJC_RETURNS_RETAINED
#endif
#if !__has_feature(objc_arc) && !defined(__autoreleasing)
#define __autoreleasing
#endif

typedef struct objc_class *Class;
struct objc_object { Class isa; };
typedef struct objc_object *id;
typedef struct objc_selector *SEL;
typedef void (*IMP)(void);
typedef bool BOOL;
#define OBJC_BOOL_IS_BOOL 1
#ifdef __OBJC__
#define YES __objc_yes
#define NO __objc_no
#else
#define YES ((BOOL)1)
#define NO ((BOOL)0)
#endif
#ifndef nil
#define nil ((void *)0)
#endif
#define Nil ((void *)0)

const char *sel_getName(SEL);
SEL sel_registerName(const char *);
SEL sel_getUid(const char *);
BOOL sel_isMapped(SEL);
const char *object_getClassName(id);
void *object_getIndexedIvars(id) OBJC_ARC_UNAVAILABLE;
