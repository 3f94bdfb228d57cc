// Core Foundation's macros, basic types and reference counting.
#pragma once
#include <AvailabilityMacros.h>
#include <MacTypes.h>
#include <stdarg.h>

#ifndef TRUE
#define TRUE 1
#endif
#ifndef FALSE
#define FALSE 0
#endif
#define CF_EXPORT extern
#define CF_INLINE static __inline__ __attribute__((always_inline))
#define CF_EXTERN_C_BEGIN
#define CF_EXTERN_C_END
#define CF_RETURNS_RETAINED __attribute__((cf_returns_retained))
#define CF_RETURNS_NOT_RETAINED __attribute__((cf_returns_not_retained))
#define CF_CONSUMED __attribute__((cf_consumed))
#define CF_RELEASES_ARGUMENT CF_CONSUMED
#define CF_NOESCAPE __attribute__((noescape))
#define CF_BRIDGED_TYPE(name) __attribute__((objc_bridge(name)))
#define CF_BRIDGED_MUTABLE_TYPE(name) __attribute__((objc_bridge_mutable(name)))
#define CF_IMPLICIT_BRIDGING_ENABLED _Pragma("clang arc_cf_code_audited begin")
#define CF_IMPLICIT_BRIDGING_DISABLED _Pragma("clang arc_cf_code_audited end")
#define CF_ASSUME_NONNULL_BEGIN _Pragma("clang assume_nonnull begin")
#define CF_ASSUME_NONNULL_END _Pragma("clang assume_nonnull end")
#define CF_FORMAT_FUNCTION(index, first) __attribute__((format(CFString, index, first)))
#define CF_AVAILABLE(...)
#define CF_DEPRECATED(...)
#define CF_SWIFT_NAME(...)
#define __CF_THIRD_ARGUMENT(first, second, third, ...) third
#define __CF_ENUM(type, name, ...) enum __attribute__((__VA_ARGS__)) name : type name; enum name : type
#define __CF_NAMED_ENUM(type, name) __CF_ENUM(type, name, enum_extensibility(open))
#define __CF_ANONYMOUS_ENUM(type) enum : type
#define CF_ENUM(...) __CF_THIRD_ARGUMENT(__VA_ARGS__, __CF_NAMED_ENUM, __CF_ANONYMOUS_ENUM, )(__VA_ARGS__)
#define CF_CLOSED_ENUM(type, name) __CF_ENUM(type, name, enum_extensibility(closed))
#define CF_OPTIONS(type, name) __CF_ENUM(type, name, flag_enum, enum_extensibility(open))
#define __CF_CONTEXT_FIELDS CFIndex version; void *info; const void *(*retain)(const void *); void (*release)(const void *); CFStringRef (*copyDescription)(const void *)

typedef unsigned long CFTypeID, CFOptionFlags, CFHashCode;
typedef long CFIndex;
typedef double CFTimeInterval, CFAbsoluteTime;
typedef const CF_BRIDGED_TYPE(id) void *CFTypeRef;
typedef CF_BRIDGED_TYPE(id) CFTypeRef CFPropertyListRef;
typedef const struct CF_BRIDGED_TYPE(id) __CFAllocator *CFAllocatorRef;
typedef const struct CF_BRIDGED_TYPE(NSString) __CFString *CFStringRef;
typedef struct CF_BRIDGED_MUTABLE_TYPE(NSMutableString) __CFString *CFMutableStringRef;
typedef const struct CF_BRIDGED_TYPE(NSNull) __CFNull *CFNullRef;
typedef const struct CF_BRIDGED_TYPE(NSURL) __CFURL *CFURLRef;
typedef struct CF_BRIDGED_TYPE(NSError) __CFError *CFErrorRef;
typedef enum : CFIndex { kCFCompareLessThan = -1, kCFCompareEqualTo, kCFCompareGreaterThan } CFComparisonResult;
typedef CFComparisonResult (*CFComparatorFunction)(const void *, const void *, void *);
enum : CFIndex { kCFNotFound = -1 };
typedef struct { CFIndex location; CFIndex length; } CFRange;
CF_INLINE CFRange CFRangeMake(CFIndex location, CFIndex length) { return (CFRange){location, length}; }

extern double kCFCoreFoundationVersionNumber;
extern const CFNullRef kCFNull;
extern const CFAllocatorRef kCFAllocatorDefault;
extern const CFAllocatorRef kCFAllocatorSystemDefault;
extern const CFAllocatorRef kCFAllocatorMalloc;
extern const CFAllocatorRef kCFAllocatorNull;

CFTypeRef CFRetain(CFTypeRef);
void CFRelease(CFTypeRef);
CFTypeRef CFAutorelease(CFTypeRef CF_RELEASES_ARGUMENT);

CF_IMPLICIT_BRIDGING_ENABLED
CFIndex CFGetRetainCount(CFTypeRef);
CFTypeID CFGetTypeID(CFTypeRef);
CFTypeID CFNullGetTypeID(void);
Boolean CFEqual(CFTypeRef, CFTypeRef);
CFHashCode CFHash(CFTypeRef);
CFStringRef CFCopyDescription(CFTypeRef);
void CFShow(CFTypeRef);
CFAllocatorRef CFAllocatorGetDefault(void);
CF_IMPLICIT_BRIDGING_DISABLED
