// Object protocols, proxies, autorelease pools and invocations.
#pragma once
#import <Foundation/Base.h>

#if __has_feature(objc_arc)
NS_INLINE CF_RETURNS_RETAINED CFTypeRef CFBridgingRetain(id object) { return (__bridge_retained CFTypeRef)object; }
NS_INLINE id CFBridgingRelease(CFTypeRef CF_CONSUMED object) { return (__bridge_transfer id)object; }
#else
NS_INLINE CF_RETURNS_RETAINED CFTypeRef CFBridgingRetain(id object) { return object ? CFRetain((CFTypeRef)object) : NULL; }
NS_INLINE id CFBridgingRelease(CFTypeRef CF_CONSUMED object) { return [(id)object autorelease]; }
#endif
NSZone *NSDefaultMallocZone(void);
id NSAllocateObject(Class, NSUInteger extraBytes, NSZone *) OBJC_ARC_UNAVAILABLE;
void NSDeallocateObject(id) OBJC_ARC_UNAVAILABLE;
void NSIncrementExtraRefCount(id) OBJC_ARC_UNAVAILABLE;
BOOL NSDecrementExtraRefCountWasZero(id) OBJC_ARC_UNAVAILABLE;
NSUInteger NSExtraRefCount(id) OBJC_ARC_UNAVAILABLE;

@protocol NSCopying
- (id)copyWithZone:(NSZone *)zone;
@end

@protocol NSMutableCopying
- (id)mutableCopyWithZone:(NSZone *)zone;
@end

@protocol NSCoding
- (void)encodeWithCoder:(NSCoder *)coder;
- (instancetype)initWithCoder:(NSCoder *)coder;
@end

@protocol NSSecureCoding <NSCoding>
@property (class, readonly) BOOL supportsSecureCoding;
@end

@protocol NSDiscardableContent
- (BOOL)beginContentAccess;
- (void)endContentAccess;
- (void)discardContentIfPossible;
- (BOOL)isContentDiscarded;
@end

typedef struct { unsigned long state; id __unsafe_unretained *itemsPtr; unsigned long *mutationsPtr; unsigned long extra[5]; } NSFastEnumerationState;

@protocol NSFastEnumeration
- (NSUInteger)countByEnumeratingWithState:(NSFastEnumerationState *)state objects:(id __unsafe_unretained[])buffer count:(NSUInteger)count;
@end

@interface NSEnumerator<ObjectType> : NSObject <NSFastEnumeration>
- (ObjectType)nextObject;
@property (readonly, copy) NSArray<ObjectType> *allObjects;
@end

NS_ROOT_CLASS
@interface NSProxy <NSObject> { Class isa; }
+ (id)alloc;
+ (id)allocWithZone:(NSZone *)zone OBJC_ARC_UNAVAILABLE;
+ (Class)class;
+ (BOOL)respondsToSelector:(SEL)selector;
- (void)forwardInvocation:(NSInvocation *)invocation;
- (NSMethodSignature *)methodSignatureForSelector:(SEL)selector;
- (void)dealloc;
- (void)finalize;
- (BOOL)allowsWeakReference;
- (BOOL)retainWeakReference;
@property (readonly, copy) NSString *description;
@property (readonly, copy) NSString *debugDescription;
@end

OBJC_ARC_UNAVAILABLE
@interface NSAutoreleasePool : NSObject
+ (void)addObject:(id)object;
- (void)addObject:(id)object;
- (void)drain;
@end

@interface NSMethodSignature : NSObject
+ (NSMethodSignature *)signatureWithObjCTypes:(const char *)types;
@property (readonly) NSUInteger numberOfArguments;
- (const char *)getArgumentTypeAtIndex:(NSUInteger)index NS_RETURNS_INNER_POINTER;
@property (readonly) NSUInteger frameLength;
- (BOOL)isOneway;
@property (readonly) const char *methodReturnType NS_RETURNS_INNER_POINTER;
@property (readonly) NSUInteger methodReturnLength;
@end

@interface NSInvocation : NSObject
+ (NSInvocation *)invocationWithMethodSignature:(NSMethodSignature *)signature;
@property (readonly, retain) NSMethodSignature *methodSignature;
- (void)retainArguments;
@property (readonly) BOOL argumentsRetained;
@property (assign) id target;
@property SEL selector;
- (void)getReturnValue:(void *)buffer;
- (void)setReturnValue:(void *)buffer;
- (void)getArgument:(void *)buffer atIndex:(NSInteger)index;
- (void)setArgument:(void *)buffer atIndex:(NSInteger)index;
- (void)invoke;
- (void)invokeWithTarget:(id)target;
@end
