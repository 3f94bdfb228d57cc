// Core Foundation's run loops, with their sources, observers and timers.
#pragma once
#include <CoreFoundation/CFBase.h>

typedef CFStringRef CFRunLoopMode;
typedef struct CF_BRIDGED_MUTABLE_TYPE(id) __CFRunLoop *CFRunLoopRef;
typedef struct CF_BRIDGED_MUTABLE_TYPE(id) __CFRunLoopSource *CFRunLoopSourceRef;
typedef struct CF_BRIDGED_MUTABLE_TYPE(id) __CFRunLoopObserver *CFRunLoopObserverRef;
typedef struct CF_BRIDGED_MUTABLE_TYPE(NSTimer) __CFRunLoopTimer *CFRunLoopTimerRef;
typedef enum : SInt32 { kCFRunLoopRunFinished = 1, kCFRunLoopRunStopped, kCFRunLoopRunTimedOut, kCFRunLoopRunHandledSource } CFRunLoopRunResult;
typedef enum : CFOptionFlags {
    kCFRunLoopEntry = 1,
    kCFRunLoopBeforeTimers = 2,
    kCFRunLoopBeforeSources = 4,
    kCFRunLoopBeforeWaiting = 32,
    kCFRunLoopAfterWaiting = 64,
    kCFRunLoopExit = 128,
    kCFRunLoopAllActivities = 0x0fffffff,
} CFRunLoopActivity;
typedef struct { __CF_CONTEXT_FIELDS; } CFRunLoopObserverContext;
typedef struct { __CF_CONTEXT_FIELDS; } CFRunLoopTimerContext;
typedef struct {
    __CF_CONTEXT_FIELDS;
    Boolean (*equal)(const void *, const void *);
    CFHashCode (*hash)(const void *);
    void (*schedule)(void *, CFRunLoopRef, CFRunLoopMode);
    void (*cancel)(void *, CFRunLoopRef, CFRunLoopMode);
    void (*perform)(void *);
} CFRunLoopSourceContext;
typedef void (*CFRunLoopObserverCallBack)(CFRunLoopObserverRef, CFRunLoopActivity, void *);
typedef void (*CFRunLoopTimerCallBack)(CFRunLoopTimerRef, void *);
extern const CFRunLoopMode kCFRunLoopDefaultMode;
extern const CFRunLoopMode kCFRunLoopCommonModes;

typedef struct CF_BRIDGED_MUTABLE_TYPE(id) __CFReadStream *CFReadStreamRef;
typedef CFOptionFlags CFStreamEventType;
typedef void (*CFReadStreamClientCallBack)(CFReadStreamRef, CFStreamEventType, void *info);
typedef struct {
    CFIndex version;
    void *info;
    void *(*retain)(void *);
    void (*release)(void *);
    CFStringRef (*copyDescription)(void *);
} CFStreamClientContext;

CF_IMPLICIT_BRIDGING_ENABLED
CFRunLoopRef CFRunLoopGetCurrent(void);
CFRunLoopRef CFRunLoopGetMain(void);
void CFRunLoopRun(void);
CFRunLoopRunResult CFRunLoopRunInMode(CFRunLoopMode, CFTimeInterval, Boolean returnsAfterSource);
void CFRunLoopStop(CFRunLoopRef);
void CFRunLoopWakeUp(CFRunLoopRef);
void CFRunLoopPerformBlock(CFRunLoopRef, CFTypeRef mode, void (^)(void));
void CFRunLoopAddSource(CFRunLoopRef, CFRunLoopSourceRef, CFRunLoopMode);
void CFRunLoopRemoveSource(CFRunLoopRef, CFRunLoopSourceRef, CFRunLoopMode);
void CFRunLoopAddObserver(CFRunLoopRef, CFRunLoopObserverRef, CFRunLoopMode);
void CFRunLoopRemoveObserver(CFRunLoopRef, CFRunLoopObserverRef, CFRunLoopMode);
void CFRunLoopAddTimer(CFRunLoopRef, CFRunLoopTimerRef, CFRunLoopMode);
void CFRunLoopRemoveTimer(CFRunLoopRef, CFRunLoopTimerRef, CFRunLoopMode);
CFRunLoopSourceRef CFRunLoopSourceCreate(CFAllocatorRef, CFIndex order, CFRunLoopSourceContext *);
void CFRunLoopSourceSignal(CFRunLoopSourceRef);
void CFRunLoopSourceInvalidate(CFRunLoopSourceRef);
CFRunLoopObserverRef CFRunLoopObserverCreate(CFAllocatorRef, CFOptionFlags activities, Boolean repeats, CFIndex order, CFRunLoopObserverCallBack, CFRunLoopObserverContext *);
CFRunLoopObserverRef CFRunLoopObserverCreateWithHandler(CFAllocatorRef, CFOptionFlags activities, Boolean repeats, CFIndex order, void (^)(CFRunLoopObserverRef, CFRunLoopActivity));
void CFRunLoopObserverInvalidate(CFRunLoopObserverRef);
CFRunLoopTimerRef CFRunLoopTimerCreate(CFAllocatorRef, CFAbsoluteTime, CFTimeInterval, CFOptionFlags, CFIndex order, CFRunLoopTimerCallBack, CFRunLoopTimerContext *);
CFRunLoopTimerRef CFRunLoopTimerCreateWithHandler(CFAllocatorRef, CFAbsoluteTime, CFTimeInterval, CFOptionFlags, CFIndex order, void (^)(CFRunLoopTimerRef));
void CFRunLoopTimerInvalidate(CFRunLoopTimerRef);
CF_IMPLICIT_BRIDGING_DISABLED
