// Core Foundation's arrays, dictionaries, sets and heaps.
#pragma once
#include <CoreFoundation/CFBase.h>

typedef const struct CF_BRIDGED_TYPE(NSArray) __CFArray *CFArrayRef;
typedef struct CF_BRIDGED_MUTABLE_TYPE(NSMutableArray) __CFArray *CFMutableArrayRef;
typedef const struct CF_BRIDGED_TYPE(NSDictionary) __CFDictionary *CFDictionaryRef;
typedef struct CF_BRIDGED_MUTABLE_TYPE(NSMutableDictionary) __CFDictionary *CFMutableDictionaryRef;
typedef const struct CF_BRIDGED_TYPE(NSSet) __CFSet *CFSetRef;
typedef struct CF_BRIDGED_MUTABLE_TYPE(NSMutableSet) __CFSet *CFMutableSetRef;
typedef struct CF_BRIDGED_MUTABLE_TYPE(id) __CFBinaryHeap *CFBinaryHeapRef;

typedef const void *(*CFArrayRetainCallBack)(CFAllocatorRef, const void *);
typedef void (*CFArrayReleaseCallBack)(CFAllocatorRef, const void *);
typedef CFStringRef (*CFArrayCopyDescriptionCallBack)(const void *);
typedef Boolean (*CFArrayEqualCallBack)(const void *, const void *);
typedef CFHashCode (*CFDictionaryHashCallBack)(const void *), (*CFSetHashCallBack)(const void *);
typedef CFArrayRetainCallBack CFDictionaryRetainCallBack, CFSetRetainCallBack;
typedef CFArrayReleaseCallBack CFDictionaryReleaseCallBack, CFSetReleaseCallBack;
typedef CFArrayCopyDescriptionCallBack CFDictionaryCopyDescriptionCallBack, CFSetCopyDescriptionCallBack;
typedef CFArrayEqualCallBack CFDictionaryEqualCallBack, CFSetEqualCallBack;
typedef void (*CFArrayApplierFunction)(const void *, void *), (*CFSetApplierFunction)(const void *, void *);
typedef void (*CFDictionaryApplierFunction)(const void *, const void *, void *);
#define __CF_CALLBACK_FIELDS CFIndex version; CFArrayRetainCallBack retain; CFArrayReleaseCallBack release; CFArrayCopyDescriptionCallBack copyDescription; CFArrayEqualCallBack equal
typedef struct { __CF_CALLBACK_FIELDS; } CFArrayCallBacks;
typedef struct { __CF_CALLBACK_FIELDS; } CFDictionaryValueCallBacks;
typedef struct { __CF_CALLBACK_FIELDS; CFDictionaryHashCallBack hash; } CFDictionaryKeyCallBacks;
typedef struct { __CF_CALLBACK_FIELDS; CFSetHashCallBack hash; } CFSetCallBacks;
typedef struct { CFIndex version; CFArrayRetainCallBack retain; CFArrayReleaseCallBack release; CFArrayCopyDescriptionCallBack copyDescription; CFComparatorFunction compare; } CFBinaryHeapCallBacks;
typedef struct { __CF_CONTEXT_FIELDS; } CFBinaryHeapCompareContext;
extern const CFArrayCallBacks kCFTypeArrayCallBacks;
extern const CFDictionaryKeyCallBacks kCFTypeDictionaryKeyCallBacks;
extern const CFDictionaryKeyCallBacks kCFCopyStringDictionaryKeyCallBacks;
extern const CFDictionaryValueCallBacks kCFTypeDictionaryValueCallBacks;
extern const CFSetCallBacks kCFTypeSetCallBacks;

CF_IMPLICIT_BRIDGING_ENABLED
CFTypeID CFArrayGetTypeID(void);
CFArrayRef CFArrayCreate(CFAllocatorRef, const void **values, CFIndex count, const CFArrayCallBacks *);
CFArrayRef CFArrayCreateCopy(CFAllocatorRef, CFArrayRef);
CFMutableArrayRef CFArrayCreateMutable(CFAllocatorRef, CFIndex capacity, const CFArrayCallBacks *);
CFMutableArrayRef CFArrayCreateMutableCopy(CFAllocatorRef, CFIndex capacity, CFArrayRef);
CFIndex CFArrayGetCount(CFArrayRef);
const void *CFArrayGetValueAtIndex(CFArrayRef, CFIndex);
void CFArrayGetValues(CFArrayRef, CFRange, const void **values);
Boolean CFArrayContainsValue(CFArrayRef, CFRange, const void *value);
CFIndex CFArrayGetFirstIndexOfValue(CFArrayRef, CFRange, const void *value);
void CFArrayApplyFunction(CFArrayRef, CFRange, CFArrayApplierFunction, void *context);
void CFArrayAppendValue(CFMutableArrayRef, const void *value);
void CFArrayAppendArray(CFMutableArrayRef, CFArrayRef, CFRange);
void CFArrayInsertValueAtIndex(CFMutableArrayRef, CFIndex, const void *value);
void CFArraySetValueAtIndex(CFMutableArrayRef, CFIndex, const void *value);
void CFArrayRemoveValueAtIndex(CFMutableArrayRef, CFIndex);
void CFArrayRemoveAllValues(CFMutableArrayRef);

CFTypeID CFDictionaryGetTypeID(void);
CFDictionaryRef CFDictionaryCreate(CFAllocatorRef, const void **keys, const void **values, CFIndex count, const CFDictionaryKeyCallBacks *, const CFDictionaryValueCallBacks *);
CFDictionaryRef CFDictionaryCreateCopy(CFAllocatorRef, CFDictionaryRef);
CFMutableDictionaryRef CFDictionaryCreateMutable(CFAllocatorRef, CFIndex capacity, const CFDictionaryKeyCallBacks *, const CFDictionaryValueCallBacks *);
CFMutableDictionaryRef CFDictionaryCreateMutableCopy(CFAllocatorRef, CFIndex capacity, CFDictionaryRef);
CFIndex CFDictionaryGetCount(CFDictionaryRef);
Boolean CFDictionaryContainsKey(CFDictionaryRef, const void *key);
const void *CFDictionaryGetValue(CFDictionaryRef, const void *key);
Boolean CFDictionaryGetValueIfPresent(CFDictionaryRef, const void *key, const void **value);
void CFDictionaryGetKeysAndValues(CFDictionaryRef, const void **keys, const void **values);
void CFDictionaryApplyFunction(CFDictionaryRef, CFDictionaryApplierFunction, void *context);
void CFDictionaryAddValue(CFMutableDictionaryRef, const void *key, const void *value);
void CFDictionarySetValue(CFMutableDictionaryRef, const void *key, const void *value);
void CFDictionaryReplaceValue(CFMutableDictionaryRef, const void *key, const void *value);
void CFDictionaryRemoveValue(CFMutableDictionaryRef, const void *key);
void CFDictionaryRemoveAllValues(CFMutableDictionaryRef);

CFTypeID CFSetGetTypeID(void);
CFSetRef CFSetCreate(CFAllocatorRef, const void **values, CFIndex count, const CFSetCallBacks *);
CFSetRef CFSetCreateCopy(CFAllocatorRef, CFSetRef);
CFMutableSetRef CFSetCreateMutable(CFAllocatorRef, CFIndex capacity, const CFSetCallBacks *);
CFMutableSetRef CFSetCreateMutableCopy(CFAllocatorRef, CFIndex capacity, CFSetRef);
CFIndex CFSetGetCount(CFSetRef);
Boolean CFSetContainsValue(CFSetRef, const void *value);
const void *CFSetGetValue(CFSetRef, const void *value);
void CFSetGetValues(CFSetRef, const void **values);
void CFSetApplyFunction(CFSetRef, CFSetApplierFunction, void *context);
void CFSetAddValue(CFMutableSetRef, const void *value);
void CFSetSetValue(CFMutableSetRef, const void *value);
void CFSetRemoveValue(CFMutableSetRef, const void *value);
void CFSetRemoveAllValues(CFMutableSetRef);

CFBinaryHeapRef CFBinaryHeapCreate(CFAllocatorRef, CFIndex capacity, const CFBinaryHeapCallBacks *, const CFBinaryHeapCompareContext *);
CFIndex CFBinaryHeapGetCount(CFBinaryHeapRef);
const void *CFBinaryHeapGetMinimum(CFBinaryHeapRef);
Boolean CFBinaryHeapGetMinimumIfPresent(CFBinaryHeapRef, const void **value);
Boolean CFBinaryHeapContainsValue(CFBinaryHeapRef, const void *value);
CFIndex CFBinaryHeapGetCountOfValue(CFBinaryHeapRef, const void *value);
void CFBinaryHeapGetValues(CFBinaryHeapRef, const void **values);
void CFBinaryHeapAddValue(CFBinaryHeapRef, const void *value);
void CFBinaryHeapRemoveMinimumValue(CFBinaryHeapRef);
void CFBinaryHeapRemoveAllValues(CFBinaryHeapRef);
CF_IMPLICIT_BRIDGING_DISABLED
