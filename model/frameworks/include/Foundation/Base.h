// Foundation's macros, scalar types and forward declarations.
#pragma once
#include <CoreFoundation/CoreFoundation.h>
#include <objc/NSObject.h>

#define FOUNDATION_EXTERN extern
#define FOUNDATION_EXPORT extern
#define FOUNDATION_IMPORT extern
#define FOUNDATION_STATIC_INLINE static __inline__
#define NS_INLINE static __inline__ __attribute__((always_inline))
#define NS_ENUM(...) CF_ENUM(__VA_ARGS__)
#define NS_CLOSED_ENUM(type, name) CF_CLOSED_ENUM(type, name)
#define NS_OPTIONS(type, name) CF_OPTIONS(type, name)
#define __NS_ERROR_ENUM(domain, name) CF_ENUM(NSInteger, name)
#define __NS_ANONYMOUS_ERROR_ENUM(domain) CF_ENUM(NSInteger)
#define NS_ERROR_ENUM(...) __CF_THIRD_ARGUMENT(__VA_ARGS__, __NS_ERROR_ENUM, __NS_ANONYMOUS_ERROR_ENUM, )(__VA_ARGS__)
#define NS_TYPED_ENUM
#define NS_TYPED_EXTENSIBLE_ENUM
#define NS_STRING_ENUM
#define NS_EXTENSIBLE_STRING_ENUM
#define NS_ASSUME_NONNULL_BEGIN _Pragma("clang assume_nonnull begin")
#define NS_ASSUME_NONNULL_END _Pragma("clang assume_nonnull end")
#define __NS_AUDIT_BEGIN_nullability NS_ASSUME_NONNULL_BEGIN
#define __NS_AUDIT_END_nullability NS_ASSUME_NONNULL_END
#define __NS_AUDIT_BEGIN_sendability
#define __NS_AUDIT_END_sendability
#define __NS_AUDIT_BEGIN_
#define __NS_AUDIT_END_
#define __NS_AUDIT(edge, first, second, ...) __NS_AUDIT_##edge##_##first __NS_AUDIT_##edge##_##second
#define NS_HEADER_AUDIT_BEGIN(...) __NS_AUDIT(BEGIN, __VA_ARGS__, , )
#define NS_HEADER_AUDIT_END(...) __NS_AUDIT(END, __VA_ARGS__, , )
#define NS_RETURNS_RETAINED __attribute__((ns_returns_retained))
#define NS_RETURNS_NOT_RETAINED __attribute__((ns_returns_not_retained))
#define NS_RETURNS_INNER_POINTER __attribute__((objc_returns_inner_pointer))
#define NS_RELEASES_ARGUMENT __attribute__((ns_consumed))
#define NS_REPLACES_RECEIVER __attribute__((ns_consumes_self)) NS_RETURNS_RETAINED
#define NS_VALID_UNTIL_END_OF_SCOPE __attribute__((objc_precise_lifetime))
#define NS_NOESCAPE __attribute__((noescape))
#define NS_REQUIRES_NIL_TERMINATION __attribute__((sentinel(0, 1)))
#define NS_REQUIRES_SUPER __attribute__((objc_requires_super))
#define NS_REQUIRES_PROPERTY_DEFINITIONS __attribute__((objc_requires_property_definitions))
#define NS_PROTOCOL_REQUIRES_EXPLICIT_IMPLEMENTATION __attribute__((objc_protocol_requires_explicit_implementation))
#define NS_ROOT_CLASS OBJC_ROOT_CLASS
#define NS_FORMAT_FUNCTION(index, first) __attribute__((format(__NSString__, index, first)))
#define NS_FORMAT_ARGUMENT(index) __attribute__((format_arg(index)))
#define NS_WARN_UNUSED_RESULT __result_use_check
#define NS_NO_TAIL_CALL __attribute__((not_tail_called))
#define NS_UNAVAILABLE __unavailable
#define NS_AUTOMATED_REFCOUNT_UNAVAILABLE OBJC_ARC_UNAVAILABLE
#define NS_AUTOMATED_REFCOUNT_WEAK_UNAVAILABLE __attribute__((objc_arc_weak_reference_unavailable))
#define NS_NONATOMIC_IOSONLY nonatomic
#define NS_AVAILABLE(...)
#define NS_AVAILABLE_IOS(...)
#define NS_AVAILABLE_MAC(...)
#define NS_CLASS_AVAILABLE(...)
#define NS_CLASS_AVAILABLE_IOS(...)
#define NS_CLASS_AVAILABLE_MAC(...)
#define NS_CLASS_DEPRECATED(...)
#define NS_CLASS_DEPRECATED_IOS(...)
#define NS_CLASS_DEPRECATED_MAC(...)
#define NS_DEPRECATED(...)
#define NS_DEPRECATED_IOS(...)
#define NS_DEPRECATED_MAC(...)
#define NS_ENUM_AVAILABLE(...)
#define NS_ENUM_AVAILABLE_IOS(...)
#define NS_ENUM_AVAILABLE_MAC(...)
#define NS_ENUM_DEPRECATED(...)
#define NS_ENUM_DEPRECATED_IOS(...)
#define NS_ENUM_DEPRECATED_MAC(...)
#define NS_EXTENSION_UNAVAILABLE(...)
#define NS_EXTENSION_UNAVAILABLE_IOS(...)
#define NS_EXTENSION_UNAVAILABLE_MAC(...)
#define NS_REFINED_FOR_SWIFT
#define NS_SWIFT_NAME(...)
#define NS_SWIFT_UNAVAILABLE(...)
#define NS_SWIFT_UNAVAILABLE_FROM_ASYNC(...)
#define NS_SWIFT_ASYNC(...)
#define NS_SWIFT_ASYNC_NAME(...)
#define NS_SWIFT_DISABLE_ASYNC
#define NS_SWIFT_NOTHROW
#define NS_SWIFT_SENDABLE
#define NS_SWIFT_NONSENDABLE
#define NS_SWIFT_NONISOLATED
#define NS_SWIFT_UI_ACTOR
#define NS_SWIFT_BRIDGED_TYPEDEF
#define NS_BLOCKS_AVAILABLE 1
#define NS_DURING @try {
#define NS_HANDLER } @catch (NSException *localException) {
#define NS_ENDHANDLER }
#define NS_VALUERETURN(value, type) return (value)
#define NS_VOIDRETURN return

#define __NS_SELECT(a, b, smaller, larger, id) __extension__({ __typeof__(a) __a##id = (a); __typeof__(b) __b##id = (b); __a##id < __b##id ? __##smaller##id : __##larger##id; })
#define __NS_EXPAND_SELECT(a, b, smaller, larger, id) __NS_SELECT(a, b, smaller, larger, id)
#ifndef MIN
#define MIN(x, y) __NS_EXPAND_SELECT(x, y, a, b, __COUNTER__)
#endif
#ifndef MAX
#define MAX(x, y) __NS_EXPAND_SELECT(x, y, b, a, __COUNTER__)
#endif
#ifndef ABS
#define ABS(x) __extension__({ __typeof__(x) __value = (x); __value < 0 ? -__value : __value; })
#endif

@class NSArray<ObjectType>, NSMutableArray<ObjectType>, NSSet<ObjectType>, NSDictionary<KeyType, ObjectType>;
@class NSCharacterSet, NSCoder, NSData, NSDate, NSError, NSIndexSet, NSLocale, NSNumber, NSOperationQueue, NSPredicate, NSSortDescriptor, NSURL;

extern double NSFoundationVersionNumber;
#define NSFoundationVersionNumber_iOS_6_0 992.00
#define NSFoundationVersionNumber_iOS_6_1 993.00
#define NSFoundationVersionNumber_iOS_7_0 1047.20
#define NSFoundationVersionNumber_iOS_7_1 1047.25
#define NSFoundationVersionNumber_iOS_8_0 1140.11
#define NSFoundationVersionNumber_iOS_9_0 1240.1
#define NSFoundationVersionNumber_iOS_9_x_Max 1299

typedef double NSTimeInterval;
typedef struct _NSZone NSZone;
typedef NSString *NSExceptionName, *NSRunLoopMode, *NSNotificationName, *NSErrorDomain, *NSErrorUserInfoKey;
typedef NS_CLOSED_ENUM(NSInteger, NSComparisonResult) { NSOrderedAscending = -1, NSOrderedSame, NSOrderedDescending };
typedef NSComparisonResult (^NSComparator)(id first, id second);
typedef NS_OPTIONS(NSUInteger, NSEnumerationOptions) { NSEnumerationConcurrent = 1, NSEnumerationReverse = 2 };
typedef NS_OPTIONS(NSUInteger, NSSortOptions) { NSSortConcurrent = 1, NSSortStable = 16 };
typedef NS_ENUM(NSInteger, NSQualityOfService) {
    NSQualityOfServiceUserInteractive = 0x21,
    NSQualityOfServiceUserInitiated = 0x19,
    NSQualityOfServiceUtility = 0x11,
    NSQualityOfServiceBackground = 0x09,
    NSQualityOfServiceDefault = -1,
};
enum : NSInteger { NSNotFound = NSIntegerMax };

typedef struct __attribute__((objc_boxable)) _NSRange { NSUInteger location; NSUInteger length; } NSRange, *NSRangePointer;
NS_INLINE NSRange NSMakeRange(NSUInteger location, NSUInteger length) { return (NSRange){location, length}; }
NS_INLINE NSUInteger NSMaxRange(NSRange range) { return range.location + range.length; }
NS_INLINE BOOL NSLocationInRange(NSUInteger index, NSRange range) { return index >= range.location && index - range.location < range.length; }
NS_INLINE BOOL NSEqualRanges(NSRange first, NSRange second) { return first.location == second.location && first.length == second.length; }
NSRange NSUnionRange(NSRange, NSRange);
NSRange NSIntersectionRange(NSRange, NSRange);
NSString *NSStringFromRange(NSRange);
NSRange NSRangeFromString(NSString *);

void NSLog(NSString *format, ...) NS_FORMAT_FUNCTION(1, 2);
void NSLogv(NSString *format, va_list) NS_FORMAT_FUNCTION(1, 0);
NSString *NSStringFromSelector(SEL);
SEL NSSelectorFromString(NSString *);
NSString *NSStringFromClass(Class);
Class NSClassFromString(NSString *);
NSString *NSStringFromProtocol(Protocol *);
Protocol *NSProtocolFromString(NSString *);
const char *NSGetSizeAndAlignment(const char *type, NSUInteger *size, NSUInteger *alignment);
